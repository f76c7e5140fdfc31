package org.jdapl.internal.mcm;

import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.EventType.UNREACHABLE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Lost, duplicated and reordered datagrams. */
public class LossTest extends CmFixture {
    private static final int SEEDS = 500;

    @DataProvider
    public Object[][] faults() {
        List<Object[]> faults = new ArrayList<>();
        for (CmOp op : List.of(CmOp.REQ, CmOp.REP, CmOp.RTU, CmOp.DREQ, CmOp.DREP)) {
            for (List<Integer> delays :
                    List.<List<Integer>>of(List.of(), List.of(0, 0), List.of(150), List.of(0, 5000))) {
                faults.add(new Object[] {op, delays});
            }
        }
        return faults.toArray(Object[][]::new);
    }

    @Test(dataProvider = "faults")
    public void oneFaultCostsAtMostOneWait(CmOp op, List<Integer> delays) {
        fabric.once(op, delays.toArray(Integer[]::new));
        connect();
        clock.advance(100);
        assertBoth(ESTABLISHED);
        active.connection.disconnect();
        clock.advance(100);
        assertBoth(ESTABLISHED, DISCONNECTED);
        clock.advance(HOUR);
        assertBoth(ESTABLISHED, DISCONNECTED);
        assertEquals(requests.size(), 1);
        assertIdle();
    }

    @Test
    public void retransmissionsAndDuplicatesAreCounted() {
        fabric.once(CmOp.REP);
        connect();
        clock.advance(HOUR);
        assertBoth(ESTABLISHED);
        assertEquals(client.retransmissions(), fabric.times(CmOp.REQ).size() - 1);
        assertEquals(client.retransmissions(), 1);
        // The reply's timer and the second request each retransmit the reply, so the peer sends two RTUs.
        assertEquals(fabric.times(CmOp.RTU).size(), 2);
        assertEquals(server.duplicates(), 2);
        assertEquals(client.duplicates(), 1);
        assertEquals(server.retransmissions(), fabric.times(CmOp.REP).size() - 1);
    }

    @Test
    public void aForgottenResolutionStillAnswersForItsLostRtu() {
        for (FakeEndpoint endpoint : List.of(active, passive)) {
            endpoint.type = ServiceType.DATAGRAM;
            endpoint.onEvent = () -> endpoint.connection.abandon();
        }
        fabric.once(CmOp.RTU);
        connect();
        clock.advance(HOUR);
        assertBoth(ESTABLISHED);
        assertEquals(requests.get(0).serviceType(), ServiceType.DATAGRAM);
        assertEquals(fabric.ops(), List.of(CmOp.REQ, CmOp.REP, CmOp.RTU, CmOp.REP, CmOp.RTU));
        assertIdle();
    }

    @Test
    public void aLostRejectIsRetransmittedWithoutASecondRequest() {
        policy = request -> request.reject(ANSWER);
        fabric.once(CmOp.REJ_USER);
        connect();
        clock.advance(100);
        assertEvents(active, PEER_REJECTED);
        assertEquals(active.data, ANSWER);
        assertEquals(requests.size(), 1);
    }

    @Test
    public void aRejectAfterMinutesIsRememberedUntilThePeerAsksAgain() {
        holdRequests();
        connect();
        clock.advance(210_000);
        fabric.once(CmOp.REJ_USER);
        requests.get(0).reject(ANSWER);
        clock.advance(10_000);
        assertEvents(active, PEER_REJECTED);
        assertEquals(requests.size(), 1);
    }

    @Test
    public void aDuplicateFindsNoListenerThatStartedAfterTheReject() {
        listener.close();
        connect();
        server.listen(QUALIFIER, requests::add);
        fabric.inject(fabric.first(CmOp.REQ));
        assertEquals(requests, List.of());
    }

    @Test
    public void aReusedPortIsANewConnectionThatOldMessagesLeaveAlone() {
        connect();
        active.connection.disconnect();
        clock.runDueTasks();
        List<FakeFabric.Sent> old = List.copyOf(fabric.sent);
        fabric.sent.clear();

        client.close();
        client = fabric.open(FakeDevice.roce(1, 4096), Map.of());
        active = new FakeEndpoint(11);
        passive = new FakeEndpoint(22);
        holdRequests();
        connect();
        assertEquals(
                fabric.first(CmOp.REQ).source().port(),
                old.get(0).message().source().port());
        old.forEach(entry -> fabric.inject(entry.message()));
        accept(requests.get(1));
        clock.runDueTasks();
        old.forEach(entry -> fabric.inject(entry.message()));
        assertBoth(ESTABLISHED);
        assertEquals(requests.size(), 2);
    }

    @Test
    public void requestsBackOffAndThenGiveUp() {
        open(Map.of("DAPL_UCM_REP_TIME", "50", "DAPL_UCM_RETRY", "4"));
        server.close();
        connect();
        clock.advance(749);
        assertEvents(active);
        clock.advance(1);
        assertEvents(active, UNREACHABLE);
        assertEquals(fabric.times(CmOp.REQ), List.of(0L, 50L, 150L, 350L));
        assertMentions(active.reason, "750 ms", server.address(), QUALIFIER);
        assertIdle();
    }

    @Test
    public void repliesBackOffAndThenEndBothSides() {
        open(Map.of("DAPL_UCM_RTU_TIME", "30", "DAPL_UCM_RETRY", "3"));
        fabric.loseAll(CmOp.RTU);
        connect();
        clock.advance(210);
        assertEquals(fabric.times(CmOp.REP), List.of(0L, 30L, 90L));
        assertEvents(passive, ACCEPT_COMPLETION_ERROR);
        assertEvents(active, ESTABLISHED, DISCONNECTED);
        assertIdle();
    }

    private void openLossyFabric(int seed) {
        openDefault();
        SplittableRandom random = new SplittableRandom(seed);
        fabric.delaysOf =
                message -> random.ints(random.nextInt(4), 0, 400).boxed().toList();
    }

    @Test
    public void connectsOnceOnALossyFabric() {
        for (int seed = 0; seed < SEEDS; seed++) {
            openLossyFabric(seed);
            connect();
            clock.advance(HOUR);
            assertEquals(
                    List.of(active.events, passive.events),
                    List.of(List.of(ESTABLISHED), List.of(ESTABLISHED)),
                    "seed " + seed);
            assertEquals(requests.size(), 1, "seed " + seed);
            assertIdle();
        }
    }

    @Test
    public void endsOnceWheneverOneSideLeavesOnALossyFabric() {
        Set<List<EventType>> outcomes = new HashSet<>();
        for (int seed = 0; seed < SEEDS; seed++) {
            openLossyFabric(seed);
            connect();
            clock.advance(seed % 25 * 40L);
            FakeEndpoint leaver = seed % 2 == 0 || passive.connection == null ? active : passive;
            FakeEndpoint other = leaver.equals(active) ? passive : active;
            List<EventType> eventsBefore = List.copyOf(leaver.events);
            // A DREQ has few retransmissions, so its last one gets through. Other messages may always be lost.
            Function<UdCmMessage, List<Integer>> lossy = fabric.delaysOf;
            fabric.delaysOf = message ->
                    message.op() == CmOp.DREQ && fabric.times(CmOp.DREQ).size() == 5
                            ? List.of(0)
                            : lossy.apply(message);
            leaver.connection.abandon();
            clock.advance(HOUR);
            assertEquals(leaver.events, eventsBefore, "seed " + seed);
            assertEquals(other.events.isEmpty(), other.connection == null, "seed " + seed);
            assertTrue(requests.size() <= 1, "seed " + seed);
            assertIdle();
            outcomes.add(other.events);
        }
        assertEquals(
                outcomes,
                Set.of(
                        List.of(),
                        List.of(ESTABLISHED, DISCONNECTED),
                        List.of(NON_PEER_REJECTED),
                        List.of(ACCEPT_COMPLETION_ERROR)));
    }
}
