package org.jdapl.internal.common.core.queue;

import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.core.memory.ZoneContext;
import org.jspecify.annotations.Nullable;

/**
 * The checked options of an endpoint's request queue or receive queue, and the sizes that follow from them.
 *
 * @param srq null for a request queue, and for a receive queue that takes its own posts
 * @param hasSpares whether the queue has room for transfers that cross chunks
 */
public record QueueConfig(
        ZoneContext zone,
        WindowRegistry windows,
        EndpointOptions options,
        DatEvd dispatcher,
        boolean receiving,
        @Nullable DatSrq srq,
        boolean hasSpares) {
    private static final int MIN_SPARE_SLOTS = 16;

    /** An HCA may have less room for a deep queue than its attributes say. */
    private static final int MAX_SPARE_SLOTS = 256;

    public boolean isDatagram() {
        return options.serviceType() == ServiceType.DATAGRAM;
    }

    public QueueConfig withoutSpares() {
        return new QueueConfig(zone, windows, options, dispatcher, receiving, srq, false);
    }

    RdmaSplitter splitter() {
        int segments = maxSegments() + spareSegments();
        return new RdmaSplitter(segments, Math.min(segments, deviceReadSegments()), depth() + spareSlots());
    }

    /** Returns the depth. An endpoint holds only one receive of an SRQ at a time. */
    int depth() {
        if (!receiving) {
            return options.requestDepth();
        }
        return srq == null ? options.receiveDepth() : 1;
    }

    int maxSegments() {
        return srq == null ? options.maxSegments() : srq.maxSegments();
    }

    /**
     * Returns the extra slots for split transfers: enough for each request to cross one of the peer's chunk boundaries, or
     * to be a read with more segments than the device takes.
     */
    int spareSlots() {
        int depth = options.requestDepth();
        long wanted = (long) depth * Math.max(1, (options.maxSegments() - 1) / deviceReadSegments());
        return receiving || isDatagram() || !hasSpares
                ? 0
                : Math.min(
                        Math.max(MIN_SPARE_SLOTS, (int) Math.min(wanted, MAX_SPARE_SLOTS)),
                        limits().maxQueueDepth() - depth);
    }

    int spareSegments() {
        return srq == null && hasSpares ? zone.spareSegments(options.maxSegments(), limits().maxSegments()) : 0;
    }

    private int deviceReadSegments() {
        return zone.adapter().device().attributes().maxReadSegments();
    }

    private AdapterAttributes limits() {
        return zone.adapter().attributes();
    }
}
