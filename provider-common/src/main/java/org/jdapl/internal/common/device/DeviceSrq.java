package org.jdapl.internal.common.device;

/** The device's part of a shared receive queue. */
public interface DeviceSrq {
    /** With no lock: takes the receives posted to the pool since the last call. It may race with {@link #close}. */
    void submit();

    /** Like {@link QueuePair#awaitReceivesPosted}, for the receives of this SRQ. */
    default void awaitReceivesPosted() {}

    /** Frees it. No queue pair uses it. */
    void close();
}
