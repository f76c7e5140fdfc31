package org.jdapl.tests.support;

import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.testng.Assert.assertSame;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;

/**
 * Shows that something has not happened. A pause alone proves little on a slow machine, so a marker follows it: a new
 * connection, with a message in each direction. The marker passes through the connection manager and the device of both
 * adapters, so an event that was already on its way arrives first.
 */
public final class Marker {
    /** Longer than the 200 ms after which the verbs device polls a completion queue unasked. */
    private static final Duration PAUSE_ON_VERBS = Duration.ofMillis(250);

    private static final int LENGTH = 8;
    private static final long COOKIE = 0x6d61_726b;

    /** The far end of each marker that is under way, by the peer's side. */
    private static final Map<TestEndpoint, TestEndpoint> FAR_ENDS = new ConcurrentHashMap<>();

    private Marker() {}

    /** Asserts that a side gets no event before those of a marker between it and another side. */
    public static void assertComesFirst(TestEndpoint side, TestEndpoint other) {
        assertComesFirst(side, Peer.of(other));
    }

    public static void assertComesFirst(TestEndpoint side, Peer peer) {
        boolean verbs = side.adapter().attributes().supports(Capability.OTHER_HOSTS);
        Events.expectNone(side.events(), verbs ? PAUSE_ON_VERBS : Waiting.QUIET);
        long qualifier = peer.ask(far -> FAR_ENDS.computeIfAbsent(far, TestEndpoint::sibling)
                .servicePoint()
                .qualifier());
        try (LocalMemoryRegion memory = side.zone().allocate(LENGTH, Privilege.LOCAL_WRITE);
                Endpoint endpoint = side.zone().createEndpoint(side.events())) {
            endpoint.postReceive(memory, 0, LENGTH, COOKIE);
            endpoint.connect(peer.address(), qualifier, PATIENCE);
            peer.run(far -> FAR_ENDS.get(far).accept());
            expect(side, endpoint, ESTABLISHED);
            peer.run(far -> sendAndPostReceive(FAR_ENDS.get(far)));
            expectSuccess(side, endpoint, Operation.RECEIVE);
            endpoint.postSend(memory, 0, LENGTH, COOKIE);
            expectSuccess(side, endpoint, Operation.SEND);
            peer.run(far -> FAR_ENDS.remove(far).close());
            expect(side, endpoint, DISCONNECTED);
        }
    }

    /** Sends a marker between the adapters of two sides, and touches the dispatchers of neither. */
    public static void pass(TestEndpoint side, TestEndpoint other) {
        try (TestEndpoint bystander = new TestEndpoint(side.adapter())) {
            assertComesFirst(bystander, other);
        }
    }

    private static void sendAndPostReceive(TestEndpoint farEnd) {
        farEnd.receive(LENGTH, COOKIE);
        farEnd.send(LENGTH, COOKIE);
        farEnd.expectSuccess(Operation.SEND, COOKIE, LENGTH);
    }

    private static void expectSuccess(TestEndpoint side, Endpoint marker, Operation operation) {
        Events.assertCompletion(expect(side, marker, COMPLETION), operation, COOKIE, CompletionStatus.SUCCESS, LENGTH);
    }

    private static Event expect(TestEndpoint side, Endpoint marker, EventType type) {
        Event event = Events.expect(side.events(), type);
        assertSame(event.endpoint(), marker, "this came before the marker: " + event);
        return event;
    }
}
