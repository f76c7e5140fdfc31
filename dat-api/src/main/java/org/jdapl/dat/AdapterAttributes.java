package org.jdapl.dat;

import java.util.Map;
import java.util.OptionalInt;

/**
 * The limits and capabilities of an adapter (C's IA and provider attributes). A limit on the number of objects is the
 * device's: other users of the device may count against it, and memory or descriptors may run out first.
 */
public interface AdapterAttributes {
    /** Returns the name of the device, such as {@code scif0} or {@code mlx5_0}. */
    String deviceName();

    /** Returns the port of the device, counted from 1. */
    int port();

    /** Returns the name of the connection manager, such as {@code MCM}. */
    String providerName();

    /** Returns the largest request or receive depth of an endpoint. */
    int maxQueueDepth();

    /** Returns the most segments in one operation. */
    int maxSegments();

    /** Returns the most bytes in one send, RDMA write or RDMA read. */
    long maxTransferSize();

    /** Returns the most RDMA reads that an endpoint can have outstanding in each direction. */
    int maxRdmaReads();

    /** Returns the largest capacity of an event dispatcher. */
    int maxDispatcherCapacity();

    /** Returns the most bytes of private data in a connect, accept or reject. Every provider accepts at least 56. */
    int maxPrivateDataSize();

    /** Returns the payload of one packet, in bytes. */
    int mtu();

    /** Returns the device's vendor and model, as the device reports them. */
    String hardware();

    /** Returns the version of the device's firmware, which is empty for a device that has none. */
    String firmwareVersion();

    /** Returns the maximum number of protection zones. */
    int maxZones();

    /** Returns the maximum number of endpoints. */
    int maxEndpoints();

    /** Returns the maximum number of dispatchers. */
    int maxDispatchers();

    /** Returns the maximum number of memory regions. */
    int maxRegions();

    /** Returns the most bytes in one memory region. */
    long maxRegionLength();

    /** Returns the maximum number of memory windows, or 0 if the adapter has no windows. */
    int maxWindows();

    /** Returns the maximum number of shared receive queues, or 0 if the adapter has none. */
    int maxSharedReceiveQueues();

    /** Returns the largest depth of a shared receive queue. */
    int maxSharedReceiveDepth();

    /** Returns the most segments in a shared receive. */
    int maxSharedReceiveSegments();

    /**
     * Returns the distance from the device's NUMA node to the nearest CPU that this process may use, where 10 is the same
     * node. It is empty for a device that belongs to no node.
     */
    OptionalInt numaDistance();

    /**
     * Tells whether the adapter has a capability. Using a capability that it lacks gives {@code MODEL_NOT_SUPPORTED}.
     */
    boolean supports(Capability capability);

    /** Returns C's named attributes, such as {@code DAT_IB_GID}, in a fixed order. */
    Map<String, String> named();
}
