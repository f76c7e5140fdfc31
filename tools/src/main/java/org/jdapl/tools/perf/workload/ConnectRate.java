package org.jdapl.tools.perf.workload;

import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;

/** Connections, one after another, each from the creation of its endpoints to their closing. */
final class ConnectRate extends Workload {
    private final ExtraConnections extraConnections;
    private final EventDispatcher events;

    ConnectRate(PerfConnection connection) {
        super(connection);
        extraConnections = connection.extraConnections();
        events = connection.buffers().adapter().createEventDispatcher(2);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        try (Endpoint endpoint = extraConnections.open(events)) {
            extraConnections.expect(events, EventType.DISCONNECTED);
        }
    }

    /** The server is the last side to see the connection established, so the server disconnects. */
    @Override
    void serveStep() throws InterruptedException {
        try (Endpoint endpoint = extraConnections.open(events)) {
            endpoint.disconnect();
            extraConnections.expect(events, EventType.DISCONNECTED);
        }
    }
}
