package org.jdapl.internal.common.device.work;

/** The destination of datagrams: an address handle (AH) and a queue pair number. */
public interface DeviceAddressHandle {
    /**
     * Tells whether this port's addresses have changed since the handle was created, so that a new handle is needed.
     */
    default boolean isStale() {
        return false;
    }

    /**
     * Frees the handle. Every send that uses it must have finished, unless the device has reported its peer as lost.
     * The device then drops those sends.
     */
    void close();
}
