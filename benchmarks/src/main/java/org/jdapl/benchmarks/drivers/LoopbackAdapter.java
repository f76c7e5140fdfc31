package org.jdapl.benchmarks.drivers;

import java.time.Duration;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.registry.Dat;

/** An adapter that connects to itself, with all events on one dispatcher. */
final class LoopbackAdapter implements AutoCloseable {
    static final String SCIF0 = "ofa-v2-scif0-m";
    static final int DEPTH = 64;

    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    final ProtectionZone zone;
    final EventDispatcher events;

    private final InterfaceAdapter adapter;
    private final long qualifier;

    record Connection(Endpoint client, Endpoint server) {}

    LoopbackAdapter(String entry) {
        adapter = Dat.open(entry);
        zone = adapter.createProtectionZone();
        events = adapter.createEventDispatcher(DEPTH);
        qualifier = adapter.createPublicServicePoint(events).qualifier();
    }

    Connection connect() throws InterruptedException {
        EndpointOptions options =
                EndpointOptions.builder(events).requestDepth(DEPTH).build();
        Connection connection = new Connection(zone.createEndpoint(options), zone.createEndpoint(options));
        connect(connection.client(), this, connection.server());
        return connection;
    }

    /** Connects an endpoint of this adapter to one of another, which may be this one too. */
    void connect(Endpoint client, LoopbackAdapter other, Endpoint server) throws InterruptedException {
        client.connect(other.adapter.address(), other.qualifier, TIMEOUT);
        other.expect(EventType.CONNECTION_REQUEST).request().accept(server);
        other.expect(EventType.ESTABLISHED);
        expect(EventType.ESTABLISHED);
    }

    /** Sends all of some memory into itself, and waits for both completions. */
    void transfer(Endpoint from, Endpoint to, LocalMemoryRegion memory) throws InterruptedException {
        to.postReceive(memory, 0, memory.length(), 0);
        from.postSend(memory, 0, memory.length(), 0);
        expect(EventType.COMPLETION);
        expect(EventType.COMPLETION);
    }

    @Override
    public void close() {
        adapter.close();
    }

    private Event expect(EventType type) throws InterruptedException {
        Event event = events.await(TIMEOUT).orElseThrow();
        if (event.type() != type || (type == EventType.COMPLETION && event.status() != CompletionStatus.SUCCESS)) {
            throw new IllegalStateException("expected " + type + ", but got " + event);
        }
        return event;
    }
}
