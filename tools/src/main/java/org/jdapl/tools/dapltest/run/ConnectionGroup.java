package org.jdapl.tools.dapltest.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.tools.pair.EventWaiter;

/**
 * The connections of one thread, with their protection zone and the one dispatcher of all their events. While the
 * thread waits for one connection, the events of the others are counted.
 */
public final class ConnectionGroup implements AutoCloseable {
    private static final int BATCH = 64;

    /** Only connection requests are refused at a dispatcher's capacity, and these come before any transfer. */
    private static final int CAPACITY_PER_CONNECTION = 8;

    private final TestSide side;
    private final ProtectionZone zone;
    private final EventDispatcher events;
    private final List<TestConnection> connections = new ArrayList<>();
    private final EventHandler handler = this::dispatch;
    private EventWaiter waiter;

    public ConnectionGroup(TestSide side, int connectionCount) {
        this.side = side;
        waiter = side.waiter();
        zone = side.adapter().createProtectionZone();
        try {
            events = side.adapter().createEventDispatcher(connectionCount * CAPACITY_PER_CONNECTION);
        } catch (DatException e) {
            zone.close();
            throw e;
        }
    }

    /** Returns the default options of an endpoint of this group. */
    public EndpointOptions.Builder options() {
        return EndpointOptions.builder(events);
    }

    /**
     * Creates a connection, which is not yet connected.
     *
     * @param name says which connection it is, in an error message
     * @param messageBytes the length of its longest {@linkplain TestConnection#sendMessage message}
     */
    public TestConnection add(String name, EndpointOptions.Builder options, int messageBytes) {
        TestConnection connection =
                new TestConnection(this, connections.size(), name, zone.createEndpoint(options.build()), messageBytes);
        connections.add(connection);
        return connection;
    }

    /** Sets how all later waits wait. */
    void setWaiter(EventWaiter waiter) {
        this.waiter = waiter;
    }

    /**
     * Ends the connections of a test that has passed, in which the client sends last. A disconnect could flush that send
     * or its receive, so it comes from the side that knows both to be complete. Without acknowledged completions, that
     * side is the server.
     */
    void finish() throws InterruptedException {
        waiter = side.waiter();
        boolean acknowledged = side.adapter().attributes().supports(Capability.ACKNOWLEDGED_COMPLETIONS);
        if (side.isServer() != acknowledged) {
            for (TestConnection connection : connections) {
                connection.awaitRequestsOrEnd();
            }
            connections.forEach(connection -> connection.endpoint().disconnect());
        }
        for (TestConnection connection : connections) {
            connection.awaitEnd();
        }
    }

    /** Disconnects abruptly whatever is still connected. */
    @Override
    public void close() {
        zone.close();
        events.close();
    }

    TestSide side() {
        return side;
    }

    /** Fails if any connection has ended, since the peer will then open no other. */
    void requireNoneEnded(String awaited) {
        connections.forEach(connection -> connection.requireNotEnded(awaited));
    }

    /** Waits for at least one event of any connection. */
    void takeEvents(String awaited) throws InterruptedException {
        TestSide.heedInterrupt();
        waiter.take(events, handler, BATCH, awaited);
    }

    /** Waits for at least one event of any connection, or until a time has passed. */
    void takeEventsWithin(Duration limit) throws InterruptedException {
        events.await(handler, BATCH, limit);
    }

    private void dispatch(Event event) {
        if (event.type() == EventType.COMPLETION) {
            connections.get(TestConnection.indexOf(event.cookie())).onCompletion(event);
        } else {
            for (TestConnection connection : connections) {
                if (connection.isSubjectOf(event)) {
                    connection.onConnectionEvent(event);
                }
            }
        }
    }
}
