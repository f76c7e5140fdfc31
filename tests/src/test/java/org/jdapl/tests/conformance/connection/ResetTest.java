package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.Counter.CONNECTIONS;
import static org.jdapl.dat.EndpointState.ACTIVE_CONNECTION_PENDING;
import static org.jdapl.dat.EndpointState.CONNECTED;
import static org.jdapl.dat.EndpointState.DISCONNECT_PENDING;
import static org.jdapl.dat.EndpointState.UNCONNECTED;
import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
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
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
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

    /** How the near side's connection or attempt ends. */
    public enum Ending {
        GRACEFUL_DISCONNECT,
        PEER_CLOSES,
        OWN_REQUEST_FAILS,
        OWN_RECEIVE_FAILS,
        REJECT,
        NO_LISTENER,
        TIMEOUT,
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
        Endpoint endpoint = near.useDepth(1);
        near.receive(8, 1);
        near.awaitEnd(bringAbout(ending, far.sibling()));
        endpoint.reset();

        assertEquals(endpoint.state(), UNCONNECTED);
        assertEquals(endpoint.remoteAddress(), Optional.empty());
        assertEquals(endpoint.remoteQualifier(), OptionalLong.empty());
        near.receive(8, 2);
        near.connect(far);
        far.send(8, 3);
        near.expectSuccess(RECEIVE, 2, 8);
        far.expectSuccess(SEND, 3, 8);
        assertConnectionWorks();
    }

    @Test
    public void twoEndpointsSwapRolesRoundAfterRoundAndNoOldMessageArrives() {
        for (int round = 0; round < ROUNDS; round++) {
            TestEndpoint active = round % 2 == 0 ? near : far;
            TestEndpoint passive = round % 2 == 0 ? far : near;
            far.receive(64, round);
            active.connect(passive);
            near.memory().putLong(0, round);
            near.send(8, 1);
            far.expectSuccess(RECEIVE, round, 8);
            assertEquals(far.memory().getLong(0), round);
            near.expectSuccess(SEND, 1, 8);

            near.send(16, 2);
            (round % 4 < 2 ? active : passive).endpoint().disconnect();
            Events.assertFlushed(near.awaitEnd(DISCONNECTED), SEND, 2);
            far.expectEnd(DISCONNECTED);
            near.endpoint().reset();
            far.endpoint().reset();
        }
        assertEquals(near.endpoint().counters().get(CONNECTIONS), ROUNDS);
    }

    @Test
    public void untakenEventsStayValidAndTakeNoPlaceFromTheNextConnection() {
        Endpoint endpoint = near.useDepth(2);
        near.receive(8, 1);
        queueCompletions(1);
        endpoint.disconnect();
        until("it has ended", () -> endpoint.state() == EndpointState.DISCONNECTED);
        endpoint.reset();
        near.receive(8, 2);
        near.receive(8, 0);
        assertFalse(endpoint.tryPostReceive(near.memory(), 0, 8, 3));
        TestEndpoint second = far.sibling();
        near.dial(second.servicePoint());
        second.accept();
        second.send(8, 0);
        second.expectSuccess(SEND, 0, 8);

        near.expectSuccess(RDMA_WRITE, 0, 8);
        near.expectFailure(RECEIVE, 1, FLUSHED);
        assertEquals(near.expect(DISCONNECTED).remoteAddress(), far.adapter().address());
        near.expect(ESTABLISHED);
        near.expectSuccess(RECEIVE, 2, 8);
        near.receive(8, 1);
        near.send(8, 0);
        near.send(8, 1);
        assertFalse(endpoint.tryPostReceive(near.memory(), 0, 8, 3));
        assertFalse(endpoint.tryPostSend(near.memory(), 0, 8, 3, DEFAULT));
    }

    @Test
    public void batchKeepsItsRequestsForTheNextConnection() {
        near.useDepth(1);
        near.connect(far);
        RequestBatch batch = near.endpoint().createBatch();
        batch.send(near.memory(), 0, 8, 1, DEFAULT).send(near.memory(), 0, 16, 2, DEFAULT);
        assertEquals(batch.post(), 1);
        near.endpoint().disconnect();
        Events.assertFlushed(near.awaitEnd(DISCONNECTED), SEND, 1);
        far.expectEnd(DISCONNECTED);
        near.endpoint().reset();
        assertRefused(INVALID_STATE, batch::post, UNCONNECTED);

        far.useDepth(1);
        far.receive(64, 3);
        near.connect(far);
        assertEquals(batch.post(), 1);
        near.expectSuccess(SEND, 2, 16);
        far.expectSuccess(RECEIVE, 3, 16);
    }

    @Test
    public void deadlinesOfTheLastConnectionDoNotTouchTheNext() {
        Duration deadline = Duration.ofMillis(200);
        TestEndpoint first = far.sibling();
        near.connect(first);
        near.send(8, 1);
        near.endpoint().disconnectGracefully(deadline);
        near.endpoint().disconnect();
        near.awaitEnd(DISCONNECTED);
        near.endpoint().reset();
        near.endpoint().connect(first.adapter().address(), first.servicePoint().qualifier(), deadline);
        long start = System.nanoTime();
        near.endpoint().disconnect();
        near.expectEnd(DISCONNECTED, TIMED_OUT);
        near.endpoint().reset();

        near.dial(far.servicePoint());
        until(
                "both deadlines have passed",
                () -> System.nanoTime() - start > deadline.plus(QUIET).toNanos());
        far.accept();
        near.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void handlerMayResetAndConnectAgain() throws InterruptedException {
        PublicServicePoint listener = far.servicePoint();
        near.requestAt(listener).reject();
        EventHandler retry = event -> {
            Events.assertType(event, PEER_REJECTED);
            event.endpoint().reset();
            near.dial(listener);
        };
        assertEquals(near.events().await(retry, 1, PATIENCE), 1);
        far.accept();
        near.expect(ESTABLISHED);
        assertConnectionWorks();
    }

    @Test
    public void resetLeavesAnUnconnectedEndpointAloneAndRefusesABusyOrClosedOne() {
        Endpoint endpoint = near.endpoint();
        near.receive(8, 1);
        endpoint.reset();
        near.dial(far.servicePoint());
        assertRefused(INVALID_STATE, endpoint::reset, ACTIVE_CONNECTION_PENDING);
        far.accept();
        near.expect(ESTABLISHED);
        assertRefused(INVALID_STATE, endpoint::reset, CONNECTED);
        far.send(8, 0);
        near.expectSuccess(RECEIVE, 1, 8);
        near.send(8, 2);
        endpoint.disconnectGracefully(PATIENCE);
        assertRefused(INVALID_STATE, endpoint::reset, DISCONNECT_PENDING);
        endpoint.close();
        assertRefused(INVALID_HANDLE, endpoint::reset, "closed");
    }

    /** Returns the terminal event that is due. */
    private EventType bringAbout(Ending ending, TestEndpoint peer) {
        Endpoint endpoint = near.endpoint();
        return switch (ending) {
            case GRACEFUL_DISCONNECT -> {
                near.connect(peer);
                endpoint.disconnectGracefully(PATIENCE);
                yield DISCONNECTED;
            }
            case PEER_CLOSES -> {
                near.connect(peer);
                peer.endpoint().close();
                yield DISCONNECTED;
            }
            case OWN_REQUEST_FAILS -> {
                near.connect(peer);
                endpoint.postRdmaWrite(near.memory(), 0, 8, peer.forbiddenMemory(), 0, 0);
                yield BROKEN;
            }
            case OWN_RECEIVE_FAILS -> {
                near.connect(peer);
                peer.send(9, 0);
                yield BROKEN;
            }
            case REJECT -> {
                near.requestAt(peer.servicePoint()).reject();
                yield PEER_REJECTED;
            }
            case NO_LISTENER -> {
                peer.servicePoint().close();
                near.dial(peer.servicePoint());
                yield NON_PEER_REJECTED;
            }
            case TIMEOUT -> {
                endpoint.connect(peer.adapter().address(), peer.servicePoint().qualifier(), QUIET);
                yield TIMED_OUT;
            }
            case ABANDONED_ATTEMPT -> {
                ConnectionRequest request = near.requestAt(peer.servicePoint());
                endpoint.disconnect();
                request.accept(peer.endpoint());
                yield DISCONNECTED;
            }
            case LATE_ACCEPT -> {
                ConnectionRequest request = peer.requestAt(near.servicePoint());
                peer.endpoint().close();
                request.accept(endpoint);
                yield ACCEPT_COMPLETION_ERROR;
            }
        };
    }
}
