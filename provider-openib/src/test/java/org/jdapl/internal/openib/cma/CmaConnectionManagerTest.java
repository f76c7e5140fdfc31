package org.jdapl.internal.openib.cma;

import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_ADDR_ERROR;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_ADDR_RESOLVED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_CONNECT_RESPONSE;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_DISCONNECTED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_ESTABLISHED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_REJECTED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_ROUTE_ERROR;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The calls that cma makes to librdmacm, and their order. */
public class CmaConnectionManagerTest extends CmaFixture {
    @Test
    public void activeSideConnectsItsQueuePairBeforeItConfirms() {
        request();
        id.inject(
                new CmaEvent(RDMA_CM_EVENT_CONNECT_RESPONSE, 0, new CmaConnParams(9, 3, 1, new byte[] {6}), null, ""));
        assertCalls(
                "resolveAddress 192.0.2.2:5000 4000",
                "resolveRoute 4000",
                "connect qp=7 in=4 out=2 [01]",
                "connectQueuePair in=3 out=1",
                "establish",
                "ESTABLISHED [06]");
    }

    @Test
    public void passiveSideAcceptsNoMoreReadsThanEitherSideAllows() {
        CmRequest request = incoming(16, 0);
        assertEquals(request.remoteAddress(), PEER);
        assertEquals(request.privateData(), new byte[] {5});
        request.accept(owner, new byte[] {6});
        assertCalls("listen 5000", "connectQueuePair in=4 out=0", "accept qp=7 in=4 out=0 [06]");
        id.inject(event(RDMA_CM_EVENT_ESTABLISHED, 0, (byte) 0));
        assertCalls("ESTABLISHED []");
    }

    @Test
    public void onlyTheApplicationsRejectHasTheHeader() {
        incoming(4, 4).reject(new byte[] {9});
        assertCalls("listen 5000", "reject [0200020009]", "destroy");
        reset();
        incoming(4, 4).refuse();
        assertCalls("listen 5000", "reject []", "destroy");
    }

    @DataProvider
    public Object[][] rejects() {
        return new Object[][] {
            {28, "020002000900", "PEER_REJECTED [0900]"},
            {28, "02000200", "PEER_REJECTED []"},
            {28, "020002", "NON_PEER_REJECTED []"},
            {28, "000000000000", "NON_PEER_REJECTED []"},
            {28, "", "NON_PEER_REJECTED []"},
            {8, "020002000900", "NON_PEER_REJECTED []"}
        };
    }

    @Test(dataProvider = "rejects")
    public void headerTellsWhoRejected(int reason, String data, String outcome) {
        request();
        journal.clear();
        id.inject(event(RDMA_CM_EVENT_REJECTED, reason, HexFormat.of().parseHex(data)));
        assertCalls(outcome, "destroy");
    }

    @Test
    public void lookUpsThatTimeOutAreTriedAsOftenAsTheSettingsSay() {
        open(Map.of(
                "DAPL_CM_ARP_TIMEOUT_MS", "10",
                "DAPL_CM_ARP_RETRY_COUNT", "2",
                "DAPL_CM_ROUTE_TIMEOUT_MS", "0x20",
                "DAPL_CM_ROUTE_RETRY_COUNT", "3"));
        connect();
        id.inject(event(RDMA_CM_EVENT_ADDR_ERROR, -RdmacmAbi.ETIMEDOUT));
        assertCalls("resolveAddress 192.0.2.2:5000 10", "resolveAddress 192.0.2.2:5000 10");
        id.inject(RDMA_CM_EVENT_ADDR_RESOLVED);
        for (int i = 0; i < 3; i++) {
            id.inject(event(RDMA_CM_EVENT_ROUTE_ERROR, -RdmacmAbi.ETIMEDOUT));
        }
        assertCalls("resolveRoute 32", "resolveRoute 32", "resolveRoute 32", "UNREACHABLE []", "destroy");
    }

    @DataProvider
    public Object[] activeCalls() {
        return new Object[] {"resolveAddress", "resolveRoute", "connect", "connectQueuePair", "establish"};
    }

    @Test(dataProvider = "activeCalls")
    public void callThatFailsEndsTheAttemptWithItsCause(String call) {
        refused.add(call);
        establish();
        pass(0);
        assertEquals(owner.heard, List.of(EventType.UNREACHABLE));
        assertTrue(owner.reason.endsWith("cannot " + call), owner.reason);
        assertTrue(id.destroyed);
    }

    @Test
    public void acceptThatTheKernelRefusesFailsAfterTheCall() {
        refused.add("connectQueuePair");
        incoming(4, 4).accept(owner, CmaWire.NO_DATA);
        assertCalls("listen 5000", "connectQueuePair in=4 out=2");
        pass(0);
        assertCalls("ACCEPT_COMPLETION_ERROR []", "destroy");
    }

    @Test
    public void peersDisconnectIsAnsweredOnceTheOwnerHasStopped() {
        establish();
        journal.clear();
        id.inject(RDMA_CM_EVENT_DISCONNECTED);
        assertCalls("DISCONNECTED []", "disconnect", "destroy");
    }

    @Test
    public void disconnectWaitsForThePeerButNotForEver() {
        CmConnection connection = establish();
        journal.clear();
        connection.disconnect();
        pass(CmaConnection.DISCONNECT_NANOS - 1);
        assertCalls("disconnect");
        pass(CmaConnection.DISCONNECT_NANOS);
        assertCalls("DISCONNECTED []", "disconnect", "destroy");
    }

    @Test
    public void disconnectThatTheKernelRefusesEndsAfterTheCall() {
        refused.add("disconnect");
        establish().disconnect();
        assertEquals(owner.heard, List.of(EventType.ESTABLISHED));
        pass(0);
        assertEquals(owner.heard, List.of(EventType.ESTABLISHED, EventType.DISCONNECTED));
    }

    @Test
    public void abandonedConnectionKeepsItsIdWhileThePeerIsBeingTold() {
        establish().abandon();
        assertEquals(journal.get(journal.size() - 1), "disconnect");
        assertFalse(id.destroyed);
        pass(CmaConnection.DISCONNECT_NANOS);
        assertTrue(id.destroyed);
    }

    @Test
    public void requestThatWasQueuedForAClosedListenerIsRefused() {
        handshake.listen(5000, requests::add).close();
        call(id, 4, 4);
        assertCalls("listen 5000", "destroy", "reject []", "destroy");
        assertEquals(requests, List.of());
    }

    @Test
    public void portInUseFreesTheId() {
        refused.add("listen");
        assertRefused(ReturnType.CONN_QUAL_IN_USE, "qualifier 5000", () -> handshake.listen(5000, requests::add));
        assertTrue(id.destroyed);
    }

    @Test
    public void qualifiersBecomePortsAsInC() {
        assertEquals(CmaWire.portOf(1), 1);
        assertEquals(CmaWire.portOf(65535), 65535);
        assertEquals(CmaWire.portOf(65536), 35068);
        assertEquals(CmaWire.portOf(96002), 65534);
        assertEquals(CmaWire.portOf(96003), 33534);
    }

    @Test
    public void loopbackMeansTheAdaptersOwnAddress() {
        handshake.connect(owner, IaAddress.of("127.0.0.1"), 5000, CmaWire.NO_DATA);
        assertCalls("resolveAddress 192.0.2.1:5000 4000");
    }

    @Test
    public void badArgumentsChangeNothing() {
        IaAddress fabric = IaAddress.ofFabric(1, 2, new byte[16], 0);
        assertRefused(
                ReturnType.INVALID_ADDRESS,
                fabric.toString(),
                () -> handshake.connect(owner, fabric, 5000, CmaWire.NO_DATA));
        assertRefused(
                ReturnType.INVALID_PARAMETER, "qualifier 0", () -> handshake.connect(owner, PEER, 0, CmaWire.NO_DATA));
        assertRefused(ReturnType.INVALID_PARAMETER, "qualifier 0", () -> handshake.listen(0, requests::add));
        assertCalls();
    }

    @Test
    public void badSettingIsNamed() {
        assertRefused(ReturnType.INVALID_PARAMETER, "DAPL_CM_TOS", () -> open(Map.of("DAPL_CM_TOS", "256")));
    }

    private void assertCalls(String... expected) {
        assertEquals(calls(), List.of(expected));
    }

    static void assertRefused(ReturnType type, String naming, Runnable action) {
        DatException refusal = expectThrows(DatException.class, action::run);
        assertEquals(refusal.type(), type);
        assertTrue(refusal.getMessage().contains(naming), refusal.getMessage());
    }
}
