package org.jdapl.internal.common.device;

/** The device's part of a shared receive queue (SRQ). */
public interface DeviceSrq {
    /**
     * Hands the device the receives posted to the {@code SrqWorkQueue} since the last call. The caller holds no lock,
     * and this call may race with {@link #close}.
     */
    void submit();

    /** Like {@link QueuePair#awaitReceivesPosted}, for the receives of this SRQ. */
    default void awaitReceivesPosted() {}

    /** Frees the SRQ, which no queue pair may use any more. */
    void close();
}
