package org.jdapl.internal.openib.cma;

import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.UNREACHABLE;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_ADDR_RESOLVED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_CONNECT_RESPONSE;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_DEVICE_REMOVAL;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_DISCONNECTED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_ESTABLISHED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_REJECTED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_ROUTE_RESOLVED;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmRequest;
import org.testng.annotations.Test;

/** Every rdma_cm event, in every state in which it is not the next step, ends in exactly one connection event. */
public class CmaEveryEventTest extends CmaFixture {
    /** librdmacm knows 0 to 15. */
    private static final int[] TYPES = IntStream.rangeClosed(-1, 20).toArray();

    private static final int NO_STEP = Integer.MIN_VALUE;

    @Test
    public void whileTheAddressResolves() {
        assertEnds(this::connect, RDMA_CM_EVENT_ADDR_RESOLVED, CmaEveryEventTest::failedAttempt);
    }

    @Test
    public void whileTheRouteResolves() {
        assertEnds(
                () -> {
                    connect();
                    id.inject(RDMA_CM_EVENT_ADDR_RESOLVED);
                },
                RDMA_CM_EVENT_ROUTE_RESOLVED,
                CmaEveryEventTest::failedAttempt);
    }

    @Test
    public void whileTheRequestIsOut() {
        assertEnds(
                this::request,
                RDMA_CM_EVENT_CONNECT_RESPONSE,
                type -> type == RDMA_CM_EVENT_REJECTED ? NON_PEER_REJECTED : failedAttempt(type));
    }

    @Test
    public void whileARequestWaitsForItsAnswer() {
        for (int type : TYPES) {
            reset();
            CmRequest request = incoming(4, 4);
            id.inject(type);
            request.accept(owner, CmaWire.NO_DATA);
            assertEquals(owner.events, List.of(), "the owner hears nothing inside its own call");
            assertOnlyOutcome(List.of(ACCEPT_COMPLETION_ERROR), type);
        }
    }

    @Test
    public void whileTheAcceptIsOut() {
        assertEnds(
                () -> incoming(4, 4).accept(owner, CmaWire.NO_DATA),
                RDMA_CM_EVENT_ESTABLISHED,
                CmaEveryEventTest::lostConnection);
    }

    @Test
    public void whileAFailureIsAboutToBeReported() {
        assertEnds(
                () -> {
                    failingCalls.add("resolveAddress");
                    connect();
                },
                NO_STEP,
                type -> UNREACHABLE);
    }

    @Test
    public void whileTheActiveSideIsConnected() {
        assertEnds(this::establish, NO_STEP, CmaEveryEventTest::lostConnection);
    }

    @Test
    public void whileThePassiveSideIsConnected() {
        assertEnds(
                () -> {
                    incoming(4, 4).accept(owner, CmaWire.NO_DATA);
                    id.inject(RDMA_CM_EVENT_ESTABLISHED);
                },
                NO_STEP,
                CmaEveryEventTest::lostConnection);
    }

    @Test
    public void whileDisconnecting() {
        assertEnds(() -> establish().disconnect(), NO_STEP, type -> DISCONNECTED);
    }

    @Test
    public void ownerThatHasAbandonedHearsNothing() {
        List<Supplier<CmConnection>> states = List.of(
                this::connect,
                this::request,
                this::establish,
                () -> incoming(4, 4).accept(owner, CmaWire.NO_DATA),
                () -> {
                    failingCalls.add("resolveAddress");
                    return connect();
                },
                () -> {
                    CmConnection connection = establish();
                    connection.disconnect();
                    return connection;
                });
        for (Supplier<CmConnection> state : states) {
            for (int type : TYPES) {
                reset();
                CmConnection connection = state.get();
                owner.events.clear();
                connection.abandon();
                id.inject(type);
                assertOnlyOutcome(List.of(), type);
            }
        }
    }

    private void assertEnds(Runnable state, int nextStep, IntFunction<EventType> outcome) {
        for (int type : TYPES) {
            if (type != nextStep) {
                reset();
                state.run();
                owner.events.clear();
                id.inject(type);
                assertOnlyOutcome(List.of(outcome.apply(type)), type);
                assertFalse(owner.reason.isBlank());
            }
        }
    }

    /** Neither events that were queued behind it nor timers add to it, or touch the destroyed id. */
    private void assertOnlyOutcome(List<EventType> expected, int type) {
        advanceTime(0);
        assertEquals(owner.events, expected, "after event " + type);
        assertTrue(id.destroyed, "the id is freed after event " + type);
        journal.clear();
        Arrays.stream(TYPES).forEach(id::inject);
        advanceTime(Long.MAX_VALUE - 1);
        assertEquals(calls(), List.of(), "after event " + type);
    }

    private static EventType failedAttempt(int type) {
        return type == RDMA_CM_EVENT_DEVICE_REMOVAL ? BROKEN : UNREACHABLE;
    }

    private static EventType lostConnection(int type) {
        return type == RDMA_CM_EVENT_DISCONNECTED || type == RDMA_CM_EVENT_REJECTED ? DISCONNECTED : BROKEN;
    }
}
