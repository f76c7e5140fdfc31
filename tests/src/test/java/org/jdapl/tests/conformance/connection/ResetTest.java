package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.Counter.CONNECTIONS;
import static org.jdapl.dat.EndpointState.ACTIVE_CONNECTION_PENDING;
import static org.jdapl.dat.EndpointState.CONNECTED;
import static org.jdapl.dat.EndpointState.DISCONNECT_PENDING;
import static org.jdapl.dat.EndpointState.UNCONNECTED;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.EventType;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.RequestBatch;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Using an endpoint for one connection after another. */
@Test(groups = Groups.CM)
public final class ResetTest extends OneProcessCase {
    private static final int ROUNDS = 12;

    /** How the local side's connection or attempt ends. */
    public enum Ending {
        GRACEFUL_DISCONNECT,
        PEER_CLOSES,
        OWN_REQUEST_FAILS,
        OWN_RECEIVE_FAILS,
        REJECT,
        NO_LISTENER,
        CONNECT_TIMEOUT,
        ABANDONED_ATTEMPT,
        LATE_ACCEPT
    }

    @Factory(dataProvider = "entries")
    public ResetTest(String entry) {
        super(entry);
    }

    @DataProvider
    public static Object[] endings() {
        return Ending.values();
    }

    @Test(dataProvider = "endings", groups = Groups.SMOKE)
    public void endpointIsAsGoodAsNewAfterEveryEnding(Ending ending) {
        Endpoint endpoint = local.useDepth(1);
        local.receive(8, 1);
        local.awaitEnd(cause(ending, remote.sibling()));
        endpoint.reset();

        assertEquals(endpoint.state(), UNCONNECTED);
        assertEquals(endpoint.remoteAddress(), Optional.empty());
        assertEquals(endpoint.remoteQualifier(), OptionalLong.empty());
        local.receive(8, 2);
        local.connect(remote);
        remote.send(8, 3);
        local.expectSuccess(RECEIVE, 2, 8);
        remote.expectSuccess(SEND, 3, 8);
        assertConnectionWorks();
    }

    @Test
    public void twoEndpointsSwapRolesRoundAfterRoundAndNoOldMessageArrives() {
        for (int round = 0; round < ROUNDS; round++) {
            TestEndpoint active = round % 2 == 0 ? local : remote;
            TestEndpoint passive = round % 2 == 0 ? remote : local;
            remote.receive(64, round);
            active.connect(passive);
            local.memory().putLong(0, round);
            local.send(8, 1);
            remote.expectSuccess(RECEIVE, round, 8);
            assertEquals(remote.memory().getLong(0), round);
            local.expectSuccess(SEND, 1, 8);

            long[] waiting = local.sendsWait() ? new long[] {2} : new long[0];
            Arrays.stream(waiting).forEach(cookie -> local.send(16, cookie));
            (round % 4 < 2 ? active : passive).endpoint().disconnect();
            Events.assertFlushed(local.awaitEnd(DISCONNECTED), SEND, waiting);
            remote.expectEnd(DISCONNECTED);
            local.endpoint().reset();
            remote.endpoint().reset();
        }
        assertEquals(local.endpoint().counters().get(CONNECTIONS), ROUNDS);
    }

    @Test
    public void untakenEventsStayValidAndTakeNoPlaceFromTheNextConnection() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        Endpoint endpoint = local.useDepth(2);
        local.receive(8, 1);
        queueCompletions(1);
        endpoint.disconnect();
        until("it has ended", () -> endpoint.state() == EndpointState.DISCONNECTED);
        endpoint.reset();
        local.receive(8, 2);
        local.receive(8, 0);
        assertFalse(endpoint.tryPostReceive(local.memory(), 0, 8, 3));
        TestEndpoint second = remote.sibling();
        local.startConnect(second.servicePoint());
        second.accept();
        second.send(8, 0);
        second.expectSuccess(SEND, 0, 8);

        local.expectSuccess(RDMA_WRITE, 0, 8);
        local.expectFailure(RECEIVE, 1, FLUSHED);
        assertEquals(
                local.expect(DISCONNECTED).remoteAddress(), remote.adapter().address());
        local.expect(ESTABLISHED);
        local.expectSuccess(RECEIVE, 2, 8);
        local.receive(8, 1);
        local.send(8, 0);
        local.send(8, 1);
        assertFalse(endpoint.tryPostReceive(local.memory(), 0, 8, 3));
        assertFalse(endpoint.tryPostSend(local.memory(), 0, 8, 3, DEFAULT));
    }

    @Test
    public void batchKeepsItsRequestsForTheNextConnection() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.useDepth(1);
        local.connect(remote);
        RequestBatch batch = local.endpoint().createBatch();
        batch.send(local.memory(), 0, 8, 1, DEFAULT).send(local.memory(), 0, 16, 2, DEFAULT);
        assertEquals(batch.post(), 1);
        local.endpoint().disconnect();
        Events.assertFlushed(local.awaitEnd(DISCONNECTED), SEND, 1);
        remote.expectEnd(DISCONNECTED);
        local.endpoint().reset();
        assertRefused(INVALID_STATE, batch::post, UNCONNECTED);

        remote.useDepth(1);
        remote.receive(64, 3);
        local.connect(remote);
        assertEquals(batch.post(), 1);
        local.expectSuccess(SEND, 2, 16);
        remote.expectSuccess(RECEIVE, 3, 16);
    }

    @Test
    public void deadlinesOfTheLastConnectionDoNotTouchTheNext() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        Duration deadline = Duration.ofMillis(200);
        TestEndpoint first = remote.sibling();
        local.connect(first);
        local.send(8, 1);
        local.endpoint().disconnectGracefully(deadline);
        local.endpoint().disconnect();
        local.awaitEnd(DISCONNECTED);
        local.endpoint().reset();
        local.endpoint().connect(first.adapter().address(), first.servicePoint().qualifier(), deadline);
        long start = System.nanoTime();
        local.endpoint().disconnect();
        local.expectEnd(DISCONNECTED, TIMED_OUT);
        local.endpoint().reset();

        local.startConnect(remote.servicePoint());
        until(
                "both deadlines have passed",
                () -> System.nanoTime() - start > deadline.plus(QUIET).toNanos());
        remote.accept();
        local.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void handlerMayResetAndConnectAgain() throws InterruptedException {
        PublicServicePoint listener = remote.servicePoint();
        local.requestAt(listener).reject();
        EventHandler retry = event -> {
            Events.assertType(event, PEER_REJECTED);
            event.endpoint().reset();
            local.startConnect(listener);
        };
        assertEquals(local.events().await(retry, 1, TIMEOUT), 1);
        remote.accept();
        local.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void resetLeavesAnUnconnectedEndpointAloneAndRefusesABusyOrClosedOne() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        Endpoint endpoint = local.endpoint();
        local.receive(8, 1);
        endpoint.reset();
        local.startConnect(remote.servicePoint());
        assertRefused(INVALID_STATE, endpoint::reset, ACTIVE_CONNECTION_PENDING);
        remote.accept();
        local.expect(ESTABLISHED);
        assertRefused(INVALID_STATE, endpoint::reset, CONNECTED);
        remote.send(8, 0);
        local.expectSuccess(RECEIVE, 1, 8);
        local.send(8, 2);
        endpoint.disconnectGracefully(TIMEOUT);
        assertRefused(INVALID_STATE, endpoint::reset, DISCONNECT_PENDING);
        endpoint.close();
        assertRefused(INVALID_HANDLE, endpoint::reset, "closed");
    }

    /** Returns the terminal events, one of which is due. */
    private EventType[] cause(Ending ending, TestEndpoint peer) {
        Endpoint endpoint = local.endpoint();
        return switch (ending) {
            case GRACEFUL_DISCONNECT -> {
                local.connect(peer);
                endpoint.disconnectGracefully(TIMEOUT);
                yield new EventType[] {DISCONNECTED};
            }
            case PEER_CLOSES -> {
                local.connect(peer);
                peer.endpoint().close();
                yield new EventType[] {DISCONNECTED};
            }
            case OWN_REQUEST_FAILS -> {
                local.connect(peer);
                endpoint.postRdmaWrite(local.memory(), 0, 8, peer.forbiddenMemory(), 0, 0);
                yield local.endsAfterRefusal();
            }
            case OWN_RECEIVE_FAILS -> {
                local.connect(peer);
                peer.send(9, 0);
                yield new EventType[] {BROKEN};
            }
            case REJECT -> {
                local.requestAt(peer.servicePoint()).reject();
                yield new EventType[] {PEER_REJECTED};
            }
            case NO_LISTENER -> {
                peer.servicePoint().close();
                local.startConnect(peer.servicePoint());
                yield new EventType[] {NON_PEER_REJECTED};
            }
            case CONNECT_TIMEOUT -> {
                endpoint.connect(peer.adapter().address(), peer.servicePoint().qualifier(), QUIET);
                yield new EventType[] {TIMED_OUT};
            }
            case ABANDONED_ATTEMPT -> {
                ConnectionRequest request = local.requestAt(peer.servicePoint());
                endpoint.disconnect();
                request.accept(peer.endpoint());
                yield new EventType[] {DISCONNECTED};
            }
            case LATE_ACCEPT -> {
                ConnectionRequest request = peer.requestAt(local.servicePoint());
                peer.endpoint().close();
                request.accept(endpoint);
                yield local.endsOfALateAccept();
            }
        };
    }
}
