package org.jdapl.internal.common.device;

/** Memory that a device may use. */
public abstract class Registration {
    private final long address;
    private final long length;
    private volatile boolean revoked;

    protected Registration(long address, long length) {
        this.address = address;
        this.length = length;
    }

    public final long address() {
        return address;
    }

    public final long length() {
        return length;
    }

    public abstract int remoteKey();

    /** Tells whether {@link #close} has begun. Work that needs this memory must then fail. */
    public final boolean isRevoked() {
        return revoked;
    }

    /**
     * Revokes the keys. When it returns, no peer reaches the memory that the caller sees.
     *
     * @param memory what keeps the memory mapped, for a device whose library may yet copy into it for unfinished work
     */
    public final void close(Object memory) {
        revoked = true;
        release(memory);
    }

    protected abstract void release(Object memory);
}
