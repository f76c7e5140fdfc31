package org.jdapl.dat;

import java.util.Map;
import java.util.OptionalInt;

/**
 * The limits and capabilities of an adapter (C's interface adapter attributes and provider attributes). A limit on the
 * number of objects applies to the whole device, so the objects of other programs may count against it. Memory or file
 * descriptors may also run out before such a limit is reached.
 */
public interface AdapterAttributes {
    /** Returns the name of the device, such as {@code scif0} or {@code mlx5_0}. */
    String deviceName();

    /** Returns the port of the device, counted from 1. */
    int port();

    /**
     * Returns the name of the connection manager, such as {@code MCM}. The connection manager is the protocol that sets
     * up connections, and both peers must use the same one.
     */
    String providerName();

    /** Returns the largest {@link EndpointOptions#requestDepth} or {@link EndpointOptions#receiveDepth} allowed. */
    int maxQueueDepth();

    /** Returns the maximum number of segments in the {@link SegmentList} of one operation. */
    int maxSegments();

    /** Returns the maximum length of one send, RDMA write or RDMA read, in bytes. */
    long maxTransferSize();

    /** Returns the maximum number of RDMA reads that an endpoint can have outstanding in each direction. */
    int maxRdmaReads();

    /** Returns the largest capacity of an event dispatcher. */
    int maxDispatcherCapacity();

    /**
     * Returns the maximum size of private data, in bytes, which is at least 56 on every provider. Private data is
     * application data that is sent with a connect, an accept or a reject.
     */
    int maxPrivateDataSize();

    /** Returns the maximum transmission unit (MTU), which is the largest payload of one packet, in bytes. */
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

    /** Returns the maximum length of one memory region, in bytes. */
    long maxRegionLength();

    /** Returns the maximum number of memory windows, or 0 if the adapter has no windows. */
    int maxWindows();

    /** Returns the maximum number of shared receive queues, or 0 if the adapter has none. */
    int maxSharedReceiveQueues();

    /** Returns the largest depth of a shared receive queue. */
    int maxSharedReceiveDepth();

    /** Returns the maximum number of segments in one receive of a shared receive queue. */
    int maxSharedReceiveSegments();

    /**
     * Returns the non-uniform memory access (NUMA) distance from the device to the nearest CPU that this process may
     * use. The distance is 10 if both are on the same NUMA node, and larger otherwise. The result is empty for a device
     * that belongs to no node.
     */
    OptionalInt numaDistance();

    /**
     * Tells whether the adapter has a capability. A call that needs a missing capability throws
     * {@code MODEL_NOT_SUPPORTED}.
     */
    boolean supports(Capability capability);

    /**
     * Returns further attributes as pairs of name and value, in a fixed order (C's named attributes). An example of a
     * name is {@code DAT_IB_GID}.
     */
    Map<String, String> named();
}
