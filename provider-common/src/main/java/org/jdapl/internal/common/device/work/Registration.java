package org.jdapl.internal.common.device.work;

import org.jdapl.dat.RemoteRegion;
import org.jspecify.annotations.Nullable;

/** Memory that a device may use. */
public abstract class Registration {
    private final long address;
    private final long length;
    private volatile boolean revoked;
    private @Nullable ProxyRegistration proxyRegistration;

    /** The same memory as a proxy knows it. */
    public interface ProxyRegistration {
        /** Tells whether the proxy works on a copy, which peers therefore cannot be given access to. */
        boolean usesBounceBuffer();

        /** Runs before the registration's own release, and does not throw. */
        void close();
    }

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

    /** Returns the address by which peers name its first byte. */
    public long remoteAddress() {
        return address;
    }

    /** Returns what a peer needs. */
    public RemoteRegion remote() {
        return RemoteRegion.of(remoteAddress(), length, remoteKey());
    }

    /** Tells whether its pages are not pinned, so that the device asks for them when it needs them. */
    public boolean isOnDemand() {
        return false;
    }

    public final @Nullable ProxyRegistration proxyRegistration() {
        return proxyRegistration;
    }

    /** Called once, before any other thread knows this registration. */
    public final void setProxyRegistration(ProxyRegistration twin) {
        this.proxyRegistration = twin;
    }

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
        if (proxyRegistration != null) {
            proxyRegistration.close();
        }
        release(memory);
    }

    protected abstract void release(Object memory);
}
