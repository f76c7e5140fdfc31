package org.jdapl.internal.common.core.endpoint;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.core.DatPz;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.core.queue.DatSrq;
import org.jspecify.annotations.Nullable;

/** A zone and options that have been checked, with the options' objects as our own classes. */
public record EndpointConfig(
        DatPz zone,
        EndpointOptions options,
        DatEvd requestEvents,
        DatEvd receiveEvents,
        DatEvd connectionEvents,
        @Nullable DatSrq srq) {

    private static final int LEAST_SPARE_PLACES = 16;

    /** A card may have less room for a deep queue than its attributes say. */
    private static final int MOST_SPARE_PLACES = 256;

    /** With the control lock. */
    public static EndpointConfig of(DatPz zone, EndpointOptions options) {
        AdapterAttributes limits = zone.adapter.attributes;
        Checks.range("requestDepth", options.requestDepth(), 1, limits.maxQueueDepth());
        Checks.range("receiveDepth", options.receiveDepth(), 1, limits.maxQueueDepth());
        Checks.range("maxSegments", options.maxSegments(), 1, limits.maxSegments());
        Checks.range("rdmaReadsIn", options.rdmaReadsIn(), 0, limits.maxRdmaReads());
        Checks.range("rdmaReadsOut", options.rdmaReadsOut(), 0, limits.maxRdmaReads());
        if (options.serviceType() == ServiceType.DATAGRAM) {
            zone.adapter.require(Capability.DATAGRAMS);
        }
        DatSrq srq = options.sharedReceiveQueue()
                .map(queue -> zone.sibling(queue, DatSrq.class))
                .orElse(null);
        if (srq != null && srq.zone != zone) {
            throw zone.foreign(srq, srq.zone);
        }
        return new EndpointConfig(
                zone,
                options,
                zone.sibling(options.requestDispatcher(), DatEvd.class),
                zone.sibling(options.receiveDispatcher(), DatEvd.class),
                zone.sibling(options.connectionDispatcher(), DatEvd.class),
                srq);
    }

    public boolean isDatagram() {
        return options.serviceType() == ServiceType.DATAGRAM;
    }

    public DatEvd dispatcher(boolean receiving) {
        return receiving ? receiveEvents : requestEvents;
    }

    /** An endpoint holds one receive of a shared queue at a time. */
    public int depth(boolean receiving) {
        if (!receiving) {
            return options.requestDepth();
        }
        return srq == null ? options.receiveDepth() : 1;
    }

    public int maxSegments(boolean receiving) {
        return receiving && srq != null ? srq.maxSegments() : options.maxSegments();
    }

    /** Returns the places for further pieces of transfers: enough for each request to cross one boundary of the peer's chunks. */
    public int sparePlaces(boolean receiving) {
        int depth = options.requestDepth();
        return receiving || isDatagram()
                ? 0
                : Math.min(
                        Math.max(LEAST_SPARE_PLACES, Math.min(depth, MOST_SPARE_PLACES)),
                        zone.adapter.attributes.maxQueueDepth() - depth);
    }

    public int spareSegments(boolean receiving) {
        return receiving && srq != null
                ? 0
                : zone.adapter.spareSegments(options.maxSegments(), zone.adapter.attributes.maxSegments());
    }

    /** Returns what such an endpoint closes with. */
    List<Resource> parents() {
        List<Resource> parents = new ArrayList<>(List.of(zone, requestEvents, receiveEvents, connectionEvents));
        if (srq != null) {
            parents.add(srq);
        }
        return parents;
    }
}
