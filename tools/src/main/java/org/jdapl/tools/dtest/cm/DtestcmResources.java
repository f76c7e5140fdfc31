package org.jdapl.tools.dtest.cm;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dtest.common.AbstractResources;
import org.jdapl.tools.dtest.common.SetupTimings;
import org.jdapl.tools.pair.Requirements;

/** The endpoints of one side of dtestcm, and the dispatcher that they share. */
final class DtestcmResources extends AbstractResources {
    /** The dispatcher gets only connection events, because the test posts no operation. */
    final EventDispatcher events;

    final List<Endpoint> endpoints = new ArrayList<>();

    DtestcmResources(InterfaceAdapter adapter, DtestcmOptions options, SetupTimings timings) {
        super(adapter, timings);
        Requirements.requireConnects(adapter, options.serviceType());
        AdapterAttributes limits = adapter.attributes();
        if (options.connections > limits.maxEndpoints()) {
            throw new CommandException("-c is " + options.connections + ", but " + adapter.name() + " has at most "
                    + limits.maxEndpoints() + " endpoints");
        }
        events = createDispatcher(Math.min(options.connections, limits.maxDispatcherCapacity()));
        EndpointOptions endpointOptions = EndpointOptions.builder(events)
                .serviceType(options.serviceType())
                .requestDepth(1)
                .receiveDepth(1)
                .maxSegments(1)
                .build();
        while (endpoints.size() < options.connections) {
            endpoints.add(createEndpoint(endpointOptions));
        }
    }
}
