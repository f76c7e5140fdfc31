package org.jdapl.tools.dtest.ext;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.Counters;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ProtectionZone;

/** The zone, the dispatchers and the endpoints of one side. */
final class DtestxResources implements AutoCloseable {
    /** Each endpoint's request from the peer, and the outcomes of that accept and of its own connect. */
    private static final int CONNECTION_EVENTS = 3;

    private static final int REQUEST_DEPTH = 8;

    final InterfaceAdapter adapter;
    final Mode mode;
    final ProtectionZone zone;
    final EventDispatcher requests;
    final EventDispatcher receives;

    /** For connection requests too. */
    final EventDispatcher connections;

    private final List<Endpoint> endpoints = new ArrayList<>();
    private final Counters countedBefore;

    DtestxResources(InterfaceAdapter adapter, Mode mode) {
        this.adapter = adapter;
        this.mode = mode;
        countedBefore = adapter.counters();
        zone = adapter.createProtectionZone();
        requests = adapter.createEventDispatcher(REQUEST_DEPTH);
        receives = adapter.createEventDispatcher(mode.endpoints());
        connections = adapter.createEventDispatcher(CONNECTION_EVENTS * mode.endpoints());
    }

    Endpoint newEndpoint(int receiveDepth) {
        Endpoint endpoint = zone.createEndpoint(EndpointOptions.builder(connections)
                .requestDispatcher(requests)
                .receiveDispatcher(receives)
                .serviceType(mode.serviceType())
                .requestDepth(REQUEST_DEPTH)
                .receiveDepth(receiveDepth)
                .maxSegments(1)
                .build());
        endpoints.add(endpoint);
        return endpoint;
    }

    DtestxPrivateData greeting(long qualifier) {
        return new DtestxPrivateData((int) qualifier, adapter.attributes().mtu(), mode);
    }

    void printCounters(DtestxReport report) {
        report.counters("IA", adapter.counters().since(countedBefore));
        for (int i = 0; i < endpoints.size(); i++) {
            report.counters("EP[" + i + "]", endpoints.get(i).counters());
        }
        report.counters("REQ_EVD", requests.counters());
        report.counters("RCV_EVD", receives.counters());
        report.counters("CONN_EVD", connections.counters());
    }

    @Override
    public void close() {
        zone.close();
        requests.close();
        receives.close();
        connections.close();
    }
}
