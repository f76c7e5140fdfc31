package org.jdapl.internal.common.core.endpoint;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.core.memory.ZoneContext;
import org.jdapl.internal.common.core.queue.AddressHandleRegistry;
import org.jdapl.internal.common.core.queue.DatSrq;
import org.jdapl.internal.common.core.queue.QueueConfig;
import org.jdapl.internal.common.core.queue.WindowRegistry;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's options after they have been checked, with the objects that they name cast to the provider's classes.
 */
public record EndpointConfig(
        QueueConfig requests, QueueConfig receives, DatEvd connectionEvd, AddressHandleRegistry addressHandles) {
    public static EndpointConfig of(
            ZoneContext zone, WindowRegistry windows, AddressHandleRegistry addressHandles, EndpointOptions given) {
        AdapterContext adapter = zone.adapter();
        assert adapter.holdsControlLock();
        AdapterAttributes limits = adapter.attributes();
        EndpointOptions options = given.withDefaultsWithin(limits);
        Checks.range("requestDepth", options.requestDepth(), 1, limits.maxQueueDepth());
        Checks.range(
                "receiveDepth",
                options.receiveDepth(),
                1,
                adapter.device().attributes().maxReceiveDepth());
        Checks.range("maxSegments", options.maxSegments(), 1, limits.maxSegments());
        Checks.range("rdmaReadsIn", options.rdmaReadsIn(), 0, limits.maxRdmaReads());
        Checks.range("rdmaReadsOut", options.rdmaReadsOut(), 0, limits.maxRdmaReads());
        if (options.serviceType() == ServiceType.DATAGRAM) {
            adapter.require(Capability.DATAGRAMS);
        }
        Resource parent = zone.resource();
        DatSrq srq = options.sharedReceiveQueue()
                .map(queue -> parent.sibling(queue, DatSrq.class))
                .orElse(null);
        if (srq != null && srq.zoneContext() != zone) {
            throw zone.foreign(srq, srq.zoneContext());
        }
        DatEvd requestEvd = parent.sibling(options.requestDispatcher(), DatEvd.class);
        DatEvd receiveEvd = parent.sibling(options.receiveDispatcher(), DatEvd.class);
        return new EndpointConfig(
                new QueueConfig(zone, windows, options, requestEvd, false, null, true),
                new QueueConfig(zone, windows, options, receiveEvd, true, srq, true),
                parent.sibling(options.connectionDispatcher(), DatEvd.class),
                addressHandles);
    }

    /** Returns this configuration with a request queue of just the size that the options ask for. */
    EndpointConfig withoutSpares() {
        return new EndpointConfig(requests.withoutSpares(), receives, connectionEvd, addressHandles);
    }

    ZoneContext zone() {
        return requests.zone();
    }

    AdapterContext adapter() {
        return zone().adapter();
    }

    WindowRegistry windows() {
        return requests.windows();
    }

    EndpointOptions options() {
        return requests.options();
    }

    boolean isDatagram() {
        return requests.isDatagram();
    }

    @Nullable
    DatSrq srq() {
        return receives.srq();
    }

    /** Returns the objects whose close also closes such an endpoint. */
    List<Resource> parents() {
        List<Resource> parents = new ArrayList<>(
                List.of(zone().resource(), requests.dispatcher(), receives.dispatcher(), connectionEvd));
        DatSrq srq = srq();
        if (srq != null) {
            parents.add(srq);
        }
        return parents;
    }
}
