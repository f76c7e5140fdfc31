package org.jdapl.tests.support;

import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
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
    /** The pause is longer than the 200 ms between the verbs device's periodic polls of a completion queue. */
    private static final Duration PAUSE_ON_VERBS = Duration.ofMillis(250);

    private static final int LENGTH = 8;
    private static final long COOKIE = 0x6d61_726b;

    /** The remote end of each marker that is under way, by the peer's test endpoint. */
    private static final Map<TestEndpoint, TestEndpoint> REMOTE_ENDS = new ConcurrentHashMap<>();

    private Marker() {}

    /** Asserts that a side gets no event before those of a marker between it and another side. */
    public static void assertComesFirst(TestEndpoint testEndpoint, TestEndpoint other) {
        assertComesFirst(testEndpoint, Peer.of(other));
    }

    public static void assertComesFirst(TestEndpoint testEndpoint, Peer peer) {
        boolean verbs = testEndpoint.adapter().attributes().supports(Capability.OTHER_HOSTS);
        Events.expectNone(testEndpoint.events(), verbs ? PAUSE_ON_VERBS : Waiting.QUIET);
        long qualifier = peer.ask(remote -> REMOTE_ENDS
                .computeIfAbsent(remote, TestEndpoint::sibling)
                .servicePoint()
                .qualifier());
        try (LocalMemoryRegion memory = testEndpoint.zone().allocate(LENGTH, Privilege.LOCAL_WRITE);
                Endpoint endpoint = testEndpoint.zone().createEndpoint(testEndpoint.events())) {
            endpoint.postReceive(memory, 0, LENGTH, COOKIE);
            endpoint.connect(peer.address(), qualifier, TIMEOUT);
            peer.run(remote -> REMOTE_ENDS.get(remote).accept());
            expect(testEndpoint, endpoint, ESTABLISHED);
            peer.run(remote -> sendAndPostReceive(REMOTE_ENDS.get(remote)));
            expectSuccess(testEndpoint, endpoint, Operation.RECEIVE);
            endpoint.postSend(memory, 0, LENGTH, COOKIE);
            expectSuccess(testEndpoint, endpoint, Operation.SEND);
            peer.run(remote -> REMOTE_ENDS.remove(remote).close());
            expect(testEndpoint, endpoint, DISCONNECTED);
        }
    }

    /** Sends a marker between the adapters of two sides, and touches the dispatchers of neither. */
    public static void pass(TestEndpoint testEndpoint, TestEndpoint other) {
        try (TestEndpoint bystander = new TestEndpoint(testEndpoint.adapter())) {
            assertComesFirst(bystander, other);
        }
    }

    private static void sendAndPostReceive(TestEndpoint remoteEnd) {
        remoteEnd.receive(LENGTH, COOKIE);
        remoteEnd.send(LENGTH, COOKIE);
        remoteEnd.expectSuccess(Operation.SEND, COOKIE, LENGTH);
    }

    private static void expectSuccess(TestEndpoint testEndpoint, Endpoint marker, Operation operation) {
        Events.assertCompletion(
                expect(testEndpoint, marker, COMPLETION), operation, COOKIE, CompletionStatus.SUCCESS, LENGTH);
    }

    private static Event expect(TestEndpoint testEndpoint, Endpoint marker, EventType type) {
        Event event = Events.expect(testEndpoint.events(), type);
        assertSame(event.endpoint(), marker, "this came before the marker: " + event);
        return event;
    }
}
