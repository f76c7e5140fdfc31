package org.jdapl.internal.mcm;

import static org.jdapl.dat.EventType.ACCEPT_COMPLETION_ERROR;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.EventType.UNREACHABLE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Setting up, on a fabric that loses nothing unless a test says so. */
public class ConnectTest extends CmFixture {
    @Test
    public void mtuThatIsNoPowerOfTwoIsRoundedDown() {
        open(Map.of("DAPL_IB_MTU", "1000"));
        connect();
        assertEquals(active.params.mtu(), 512);
    }

    @Test
    public void connectsInThreeMessagesAndLeavesNoTimer() {
        connect();
        assertBoth(ESTABLISHED);
        assertEquals(fabric.ops(), List.of(CmOp.REQ, CmOp.REP, CmOp.RTU));
        assertEquals(requests.get(0).privateData(), QUESTION);
        assertEquals(requests.get(0).remoteAddress(), client.address());
        assertEquals(active.data, ANSWER);
        assertEquals(passive.data.length, 0);
        assertIdle();
    }

    @Test
    public void agreesOnTheSmallerMtuAndReadDepths() {
        active.readsIn = 2;
        active.readsOut = 16;
        passive.readsIn = 8;
        passive.readsOut = 1;
        connect();
        assertEquals(active.params, new QueuePair.ConnectParams(portOf(client), portOf(server), 22, 1024, 2, 8));
        assertEquals(passive.params, new QueuePair.ConnectParams(portOf(server), portOf(client), 11, 1024, 8, 1));
    }

    @Test
    public void lowersTheMtuBySettingAndAssumesCsWhenNoneIsStated() {
        FakeDevice device = FakeDevice.roce(1, 4096);
        assertEquals(
                UdCmSettings.of(Settings.of(Map.of()), device).negotiation().agreedMtu(ConnParams.NONE), 2048);
        assertEquals(
                UdCmSettings.of(Settings.of(Map.of("DAPL_IB_MTU", "4096")), device)
                        .negotiation()
                        .agreedMtu(ConnParams.NONE),
                4096);
        open(Map.of("DAPL_IB_MTU", "512"));
        connect();
        assertEquals(active.params.mtu(), 512);
    }

    @Test
    public void repliesToTheCmQpAndConnectsToTheEndpoint() {
        QueuePairAddress elsewhere =
                new QueuePairAddress(FakeDevice.roce(9, 1024).address(), 99);
        CmPeer proxied = new CmPeer(
                QueuePairAddress.of(client.address()), 5, 1, elsewhere, 98, ServiceType.RELIABLE, Locality.MSS, false);
        CmPeer service = CmPeer.of(QueuePairAddress.of(server.address()), (int) QUALIFIER, CmPeer.NO_ID);
        fabric.inject(new UdCmMessage(CmOp.REQ, proxied, service, ConnParams.NONE, QUESTION, 0));
        assertEquals(new QueuePairAddress(passive.params.peer(), passive.params.peerQueuePair()), elsewhere);
        assertEquals(passive.params.duty(), QueuePair.Duty.TRANSMIT);
        assertEquals(
                new QueuePairAddress(passive.receivingParams.peer(), passive.receivingParams.peerQueuePair()),
                proxied.transmitterAddress());
        assertEquals(fabric.ops(), List.of(CmOp.REP, CmOp.REJ_CM), "the peer's CM got the reply, and answered it");
    }

    @Test
    public void connectsToItself() {
        client = server;
        connect();
        active.connection.disconnect();
        clock.runDueTasks();
        assertBoth(ESTABLISHED, DISCONNECTED);
    }

    @Test
    public void rejectCarriesItsData() {
        byte[] most = new byte[codec().maxPrivateData()];
        new Random(1).nextBytes(most);
        policy = request -> request.reject(most);
        connect();
        assertEvents(active, PEER_REJECTED);
        assertEquals(active.data, most);
        assertMentions(active.reason, server.address(), QUALIFIER);
        assertIdle();
    }

    @Test
    public void aListenerThatFailsRefuses() {
        policy = request -> {
            throw new IllegalStateException("full");
        };
        connect();
        assertEvents(active, NON_PEER_REJECTED);
        assertMentions(active.reason, "could not take", server.address(), QUALIFIER);
    }

    @Test
    public void aClosedListenerTakesNoMoreButItsRequestsStayValid() {
        holdRequests();
        connect();
        listener.close();
        accept(requests.get(0));
        clock.runDueTasks();
        assertBoth(ESTABLISHED);

        active = new FakeEndpoint(12);
        connect();
        assertEvents(active, NON_PEER_REJECTED);
        assertMentions(active.reason, "nothing listens", server.address(), QUALIFIER);
    }

    @Test
    public void qualifiersShareAPortByTheirLow16Bits() {
        DatException e = expectThrows(DatException.class, () -> server.listen(QUALIFIER + 65_536, policy));
        assertEquals(e.type(), ReturnType.CONN_QUAL_IN_USE);
        assertMentions(e.getMessage(), QUALIFIER, QUALIFIER + 65_536);
        connect(server.address(), QUALIFIER + 65_536);
        assertBoth(ESTABLISHED);
    }

    @DataProvider
    public Object[][] rejectLost() {
        return new Object[][] {{false}, {true}};
    }

    @Test(dataProvider = "rejectLost")
    public void aLateAcceptFailsAtOnce(boolean rejectLost) {
        holdRequests();
        connect();
        if (rejectLost) {
            fabric.once(CmOp.REJ_CM);
        }
        active.connection.abandon();
        clock.runDueTasks();
        accept(requests.get(0));
        clock.runDueTasks();
        assertEvents(active);
        assertEvents(passive, ACCEPT_COMPLETION_ERROR);
        assertMentions(passive.reason, "gave up", client.address(), QUALIFIER);
        assertIdle();
    }

    @Test
    public void aFailedAcceptThatIsAbandonedIsNotReported() {
        passive.connectable = false;
        policy = request -> request.accept(passive, ANSWER).abandon();
        connect();
        assertEvents(passive);
        assertEvents(active, NON_PEER_REJECTED);
    }

    @Test
    public void aPassiveQueuePairThatFailsEndsBothSides() {
        passive.connectable = false;
        connect();
        assertEvents(passive, ACCEPT_COMPLETION_ERROR);
        assertMentions(passive.reason, "out of descriptors", client.address(), QUALIFIER);
        assertEvents(active, NON_PEER_REJECTED);
        assertIdle();
    }

    @Test
    public void anActiveQueuePairThatFailsEndsBothSides() {
        active.connectable = false;
        connect();
        assertEvents(active, UNREACHABLE);
        assertMentions(active.reason, "out of descriptors", server.address(), QUALIFIER);
        assertEvents(passive, ACCEPT_COMPLETION_ERROR);
        assertIdle();
    }

    @Test
    public void noRouteIsUnreachable() {
        fabric.routable = false;
        connect();
        assertEvents(active, UNREACHABLE);
        assertMentions(active.reason, "no route", server.address(), QUALIFIER);
        assertIdle();
    }

    @Test
    public void anIpAddressNeedsADirectory() {
        assertEquals(
                UdConnectionManager.describe(codec(), FakeDevice.roce(1, 4096).attributes())
                        .capabilities(),
                Set.of(Capability.EXACT_PRIVATE_DATA, Capability.DATAGRAM_CONNECT));
        DatException e = expectThrows(DatException.class, () -> connect(IaAddress.of("127.0.0.1"), QUALIFIER));
        assertEquals(e.type(), ReturnType.INVALID_ADDRESS);
        assertMentions(e.getMessage(), "127.0.0.1", "ib:LID");
    }

    @Test
    public void aCallWithoutTheControlLockFailsAnAssertion() {
        holdRequests();
        connect();
        clock.locked = false;
        expectThrows(AssertionError.class, client::address);
        expectThrows(AssertionError.class, () -> client.listen(1, policy));
        expectThrows(AssertionError.class, () -> requests.get(0).accept(passive, ANSWER));
        expectThrows(AssertionError.class, requests.get(0)::refuse);
        expectThrows(AssertionError.class, listener::close);
        expectThrows(AssertionError.class, client::close);
    }

    @Test
    public void aBadSettingIsNamed() {
        DatException e = expectThrows(DatException.class, () -> open(Map.of("DAPL_UCM_QP_SIZE", "0")));
        assertMentions(e.getMessage(), "DAPL_UCM_QP_SIZE");
    }
}
