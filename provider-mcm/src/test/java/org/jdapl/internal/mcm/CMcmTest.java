package org.jdapl.internal.mcm;

import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.UNREACHABLE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.Map;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** mcm on InfiniBand, where a peer may be C's, a jdapl that marks its address, or an earlier one that does not. */
public class CMcmTest extends CmFixture {
    /** Long enough for a probe to give up. */
    private static final long SECOND = 1000;

    private static final int C_LID = 3;

    private FakeCMcm c;

    @BeforeMethod
    @Override
    public void openDefault() {
        open(FakeDevice.infiniBand(1), FakeDevice.infiniBand(2), Map.of());
        c = new FakeCMcm(fabric, FakeDevice.infiniBand(C_LID).address());
    }

    @Test
    public void connectsToCWithTwoQueuePairs() {
        connectAndWait(c.address());
        assertEvents(active, ESTABLISHED);
        assertConnectedToC(active);
        assertEquals(c.ops(), List.of(CmOp.DREQ, CmOp.DREQ, CmOp.DREQ, CmOp.REQ, CmOp.RTU));
        assertEquals(c.last(CmOp.REQ).privateData(), QUESTION);
        assertIdle();
    }

    @Test
    public void probesAnAdapterOfCOnlyOnce() {
        connectAndWait(c.address());
        c.received.clear();
        active = new FakeEndpoint(12);
        connect(c.address(), QUALIFIER);
        assertEvents(active, ESTABLISHED);
        assertEquals(c.ops(), List.of(CmOp.REQ, CmOp.RTU));
    }

    @Test
    public void forgetsCOnceAJdaplRepliesAtItsAddress() {
        connectAndWait(c.address());
        fabric.open(FakeDevice.infiniBand(C_LID), Map.of()).listen(QUALIFIER, this::accept);
        for (boolean split : List.of(true, false)) {
            active = new FakeEndpoint(12);
            passive = new FakeEndpoint(23);
            connect(c.address(), QUALIFIER);
            assertBoth(ESTABLISHED);
            assertEquals(active.split, split);
        }
    }

    @Test
    public void aMarkedListenerGetsOneQueuePairAndNoProbe() {
        connect();
        assertBoth(ESTABLISHED);
        assertEquals(fabric.ops(), List.of(CmOp.REQ, CmOp.REP, CmOp.RTU));
        assertFalse(active.split || passive.split);
        assertEquals(requests.get(0).remoteAddress(), client.address());
        assertEquals(List.of(active.params.rdmaReadsIn(), passive.params.rdmaReadsIn()), List.of(4, 4));
    }

    @Test
    public void anUnmarkedJdaplAnswersTheProbeAndGetsOneQueuePair() {
        connect(unmarked(server.address()), QUALIFIER);
        assertBoth(ESTABLISHED);
        assertEquals(fabric.ops(), List.of(CmOp.DREQ, CmOp.DREP, CmOp.REQ, CmOp.REP, CmOp.RTU));
        assertFalse(active.split || passive.split);
        assertIdle();
    }

    @Test
    public void aLateCopyOfTheProbeOrItsAnswerChangesNothing() {
        fabric.delaysOf = message -> List.of(0, 10);
        connectAndWait(unmarked(server.address()));
        assertBoth(ESTABLISHED);
        assertEquals(requests.size(), 1);
    }

    @Test
    public void anUnmarkedJdaplWhoseAnswersAreLostGetsTwoQueuePairs() {
        fabric.loseAll(CmOp.DREP);
        connectAndWait(unmarked(server.address()));
        assertBoth(ESTABLISHED);
        assertTrue(active.split && passive.split);
    }

    @Test
    public void anAttemptThatIsAbandonedDuringTheProbeSendsNoRequest() {
        connect(c.address(), QUALIFIER);
        active.connection.abandon();
        clock.advance(SECOND);
        assertEquals(c.ops(), List.of(CmOp.DREQ, CmOp.REJ_CM));
        assertFalse(active.split);
        assertIdle();
    }

    @Test
    public void aShortageAfterTheProbeEndsTheAttempt() {
        fabric.starved = true;
        connectAndWait(c.address());
        assertEvents(active, UNREACHABLE);
        assertMentions(active.reason, "Too many open files");
        assertIdle();
    }

    @Test
    public void aDatagramEndpointNeedsNoProbe() {
        active.type = ServiceType.DATAGRAM;
        passive.type = ServiceType.DATAGRAM;
        connect(unmarked(server.address()), QUALIFIER);
        assertEquals(fabric.ops(), List.of(CmOp.REQ, CmOp.REP, CmOp.RTU));
    }

    @Test
    public void anAddressOnRoceHasNoMark() {
        open(Map.of());
        assertEquals(server.address(), unmarked(server.address()));
    }

    @Test
    public void cConnectsAgainAfterADisconnect() {
        c.connect(server.address(), QUALIFIER);
        c.disconnect();
        assertEvents(passive, ESTABLISHED, DISCONNECTED);
        assertCConnects();
    }

    @Test
    public void cConnectsAgainAfterARejectThoughItsDeviceReusesQueuePairNumbers() {
        policy = request -> request.reject(ANSWER);
        c.connect(server.address(), QUALIFIER);
        assertEquals(c.ops(), List.of(CmOp.REJ_USER));
        c.receiver -= 2;
        assertCConnects();
    }

    @Test
    public void cConnectsOnceSomethingListens() {
        listener.close();
        c.connect(server.address(), QUALIFIER);
        assertEquals(c.ops(), List.of(CmOp.REJ_CM));
        server.listen(QUALIFIER, this::accept);
        assertCConnects();
    }

    @Test
    public void cConnectsAgainAfterItsTimeoutAndTheEarlierRequestFails() {
        holdRequests();
        c.connect(server.address(), QUALIFIER);
        assertCConnects();

        passive = new FakeEndpoint(24);
        accept(requests.get(0));
        clock.runDueTasks();
        assertEvents(passive, ACCEPT_COMPLETION_ERROR);
        assertEquals(c.ops(), List.of(CmOp.REP), "C would take any other message for its new connection's");
    }

    @Test
    public void cConnectsAgainAfterALostDisconnectAndTheEarlierConnectionEnds() {
        c.connect(server.address(), QUALIFIER);
        FakeEndpoint earlier = passive;
        assertCConnects();
        assertEvents(earlier, ESTABLISHED, DISCONNECTED);
        assertEquals(c.ops(), List.of(CmOp.REP, CmOp.REP));
    }

    @Test
    public void aRetransmissionOfCIsNoNewRequest() {
        holdRequests();
        UdCmMessage request = c.connect(server.address(), QUALIFIER);
        fabric.inject(request);
        assertEquals(requests.size(), 1);
        accept(requests.get(0));
        clock.runDueTasks();
        assertEvents(passive, ESTABLISHED);
    }

    @Test
    public void servesCAsManyReadsAsTheDeviceCanInBothRoles() {
        int most = FakeDevice.infiniBand(1).attributes().maxRdmaReads();
        assertTrue(most > passive.readsIn);
        c.connect(server.address(), QUALIFIER);
        assertEquals(passive.receivingParams.rdmaReadsIn(), most);
        connectAndWait(c.address());
        assertEquals(active.receivingParams.rdmaReadsIn(), most);
    }

    @DataProvider
    public Object[] receivingInTheProxy() {
        return new Object[] {Locality.MXS, Locality.MFO};
    }

    @Test(dataProvider = "receivingInTheProxy")
    public void statesHstToCInBothRoles(Locality locality) {
        client = fabric.open(FakeDevice.infiniBand(1), Map.of(), locality);
        client.listen(QUALIFIER, this::accept);
        c.connect(client.address(), QUALIFIER);
        assertEquals(c.last(CmOp.REP).source().locality(), Locality.HST);
        connectAndWait(c.address());
        assertEquals(c.last(CmOp.REQ).source().locality(), Locality.HST);
    }

    @Test(dataProvider = "receivingInTheProxy")
    public void statesItsOwnLocalityToJdapl(Locality locality) {
        client = fabric.open(FakeDevice.infiniBand(1), Map.of(), locality);
        connect(unmarked(server.address()), QUALIFIER);
        assertEquals(fabric.first(CmOp.REQ).source().locality(), locality);
        assertEquals(requests.get(0).remoteAddress(), client.address());
    }

    private void connectAndWait(IaAddress address) {
        connect(address, QUALIFIER);
        clock.advance(SECOND);
    }

    private void assertCConnects() {
        policy = this::accept;
        passive = new FakeEndpoint(23);
        c.connect(server.address(), QUALIFIER);
        assertEvents(passive, ESTABLISHED);
        assertConnectedToC(passive);
    }

    private void assertConnectedToC(FakeEndpoint endpoint) {
        assertEquals(endpoint.params.peerQueuePair(), c.receiver);
        assertEquals(endpoint.receivingParams.peerQueuePair(), c.receiver + 1);
    }

    /** Returns the address that an earlier jdapl would have. */
    private static IaAddress unmarked(IaAddress address) {
        return IaAddress.ofFabric(address.lid(), address.queuePair(), address.gid(), 0x0001_0004);
    }
}
