package org.jdapl.tools.perf.workload;

import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;

/** Connections, one after another, each from the creation of its endpoints to their closing. */
public final class ConnectRate extends Workload {
    private final EventDispatcher events;

    public ConnectRate(PerfConnection channel) {
        super(channel);
        events = channel.buffers.zone.adapter().createEventDispatcher(2);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        try (Endpoint endpoint = channel.extras.open(events)) {
            channel.extras.expect(events, EventType.DISCONNECTED);
        }
    }

    /** The server is the last to hear that a connection stands, so it is the one to end it. */
    @Override
    void answer() throws InterruptedException {
        try (Endpoint endpoint = channel.extras.open(events)) {
            endpoint.disconnect();
            channel.extras.expect(events, EventType.DISCONNECTED);
        }
    }
}
