package org.jdapl.internal.common.device.work;

import org.jdapl.dat.RemoteRegion;
import org.jspecify.annotations.Nullable;

/** Memory that is registered with a device, which verbs calls a memory region (MR). */
public abstract class Registration {
    private final long address;
    private final long length;
    private final boolean mayFault;
    private volatile boolean revoked;
    private @Nullable ProxyRegistration proxyRegistration;

    /** The registration of the same memory in a proxy. */
    public interface ProxyRegistration {
        /**
         * Tells whether the proxy works on a copy in a bounce buffer. Peers then cannot be given access to the memory.
         */
        boolean usesBounceBuffer();

        /** Runs before the registration's own release, and does not throw. */
        void close();
    }

    protected Registration(long address, long length) {
        this(address, length, true);
    }

    protected Registration(long address, long length, boolean mayFault) {
        this.mayFault = mayFault;
        this.address = address;
        this.length = length;
    }

    public final long address() {
        return address;
    }

    public final long length() {
        return length;
    }

    /** Tells whether the memory may be a mapped file, so that an access faults once the file has been truncated. */
    public final boolean mayFault() {
        return mayFault;
    }

    public abstract int remoteKey();

    /** Returns the address by which peers name the first byte. */
    public long remoteAddress() {
        return address;
    }

    /** Returns the address, length and key that a peer needs for RDMA. */
    public RemoteRegion remote() {
        return RemoteRegion.of(remoteAddress(), length, remoteKey());
    }

    /** Tells whether the pages are not pinned, so that the device faults them in when it needs them. */
    public boolean isOnDemand() {
        return false;
    }

    /** Tells whether this is a device's memory, such as a GPU's. The CPU must not touch its addresses. */
    public boolean isDeviceMemory() {
        return false;
    }

    public final @Nullable ProxyRegistration proxyRegistration() {
        return proxyRegistration;
    }

    /** Called once, before any other thread knows this registration. */
    public final void setProxyRegistration(ProxyRegistration proxyRegistration) {
        this.proxyRegistration = proxyRegistration;
    }

    /** Tells whether {@link #close} has begun. Work that needs this memory must then fail. */
    public final boolean isRevoked() {
        return revoked;
    }

    /**
     * Revokes the keys. When this returns, no peer reaches the memory that the caller sees, except that siw finishes a
     * read, or a part of a receive, that it has begun.
     *
     * @param memory the object that keeps the memory mapped. A device holds on to it if its library may still copy into
     *     the memory for unfinished work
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
