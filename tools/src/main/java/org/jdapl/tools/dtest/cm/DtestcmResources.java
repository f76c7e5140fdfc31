package org.jdapl.tools.dtest.cm;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.pair.Requirements;

/** The DAT objects of one side, created and freed under the clock. */
final class DtestcmResources {
    /** For the connection events. No operation is ever posted. */
    final EventDispatcher events;

    final List<Endpoint> endpoints = new ArrayList<>();

    private final ProtectionZone zone;
    private final DtestcmFigures figures;

    DtestcmResources(InterfaceAdapter adapter, DtestcmOptions flags, DtestcmFigures figures) {
        this.figures = figures;
        Requirements.requireConnects(adapter, flags.serviceType());
        AdapterAttributes limits = adapter.attributes();
        if (flags.connections > limits.maxEndpoints()) {
            throw new CommandException("-c is " + flags.connections + ", but " + adapter.name() + " has at most "
                    + limits.maxEndpoints() + " endpoints");
        }
        zone = figures.create("PZ create", adapter::createProtectionZone);
        int capacity = Math.min(flags.connections, limits.maxDispatcherCapacity());
        events = figures.create("EVD create", () -> adapter.createEventDispatcher(capacity));
        EndpointOptions options = EndpointOptions.builder(events)
                .serviceType(flags.serviceType())
                .requestDepth(1)
                .receiveDepth(1)
                .maxSegments(1)
                .build();
        figures.average("EP create", flags.connections, () -> {
            while (endpoints.size() < flags.connections) {
                endpoints.add(zone.createEndpoint(options));
            }
        });
    }

    /** Frees each object by itself, and has the adapter confirm that none is left. */
    void free() {
        InterfaceAdapter adapter = zone.adapter();
        figures.average("EP free", endpoints.size(), () -> endpoints.forEach(Endpoint::close));
        figures.free("EVD free", events::close);
        figures.free("PZ free", zone::close);
        figures.free("close", adapter::closeGracefully);
    }
}
