package org.jdapl.internal.common.device.work;

/** Where datagrams go: an address handle and a queue pair number. */
public interface DeviceAddressHandle {
    /** Tells whether this port's addresses have changed since the route was made, so that it needs making again. */
    default boolean isStale() {
        return false;
    }

    /** Frees it. No send that uses it may be unfinished. */
    void close();
}
