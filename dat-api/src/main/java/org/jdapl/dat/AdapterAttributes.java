package org.jdapl.dat;

import java.util.Map;

/** The limits and capabilities of an open adapter (C's IA and provider attributes). */
public interface AdapterAttributes {
    /** Returns the name of the device, such as {@code scif0} or {@code mlx5_0}. */
    String deviceName();

    /** Returns the port of the device, counted from 1. */
    int port();

    /** Returns the name of the way in which connections are set up, such as {@code MCM}. */
    String providerName();

    /** Returns the largest request or receive depth of an endpoint. */
    int maxQueueDepth();

    /** Returns the most segments in one operation. */
    int maxSegments();

    /** Returns the most bytes in one send, RDMA write or RDMA read. */
    long maxTransferSize();

    /** Returns the most RDMA reads that an endpoint can have under way in each direction. */
    int maxRdmaReads();

    /** Returns the largest capacity of an event dispatcher. */
    int maxDispatcherCapacity();

    /** Returns the most bytes of private data in a connect, accept or reject. Every provider takes 56. */
    int maxPrivateDataSize();

    /** Returns the payload of one packet, in bytes. */
    int mtu();

    /** Tells whether the adapter has a capability. Using one that it lacks gives {@code MODEL_NOT_SUPPORTED}. */
    boolean supports(Capability capability);

    /** Returns C's named attributes, such as {@code DAT_IB_GID}, in a fixed order. */
    Map<String, String> named();
}
