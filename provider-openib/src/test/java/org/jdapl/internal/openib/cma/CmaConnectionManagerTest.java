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

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The calls that cma makes to librdmacm, and their order. */
public class CmaConnectionManagerTest extends CmaFixture {
    private static final long DISCONNECT_NANOS = TimeUnit.MILLISECONDS.toNanos(CmaConnection.DISCONNECT_MILLIS);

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
    public void resolutionsThatTimeOutAreTriedAsOftenAsTheSettingsSay() {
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
        failingCalls.add(call);
        establish();
        advanceTime(0);
        assertEquals(owner.events, List.of(EventType.UNREACHABLE));
        assertTrue(owner.reason.endsWith("cannot " + call), owner.reason);
        assertTrue(id.destroyed);
    }

    @Test
    public void acceptThatTheKernelRefusesFailsAfterTheCall() {
        failingCalls.add("connectQueuePair");
        incoming(4, 4).accept(owner, CmaWire.NO_DATA);
        assertCalls("listen 5000", "connectQueuePair in=4 out=2");
        advanceTime(0);
        assertCalls("ACCEPT_COMPLETION_ERROR []", "destroy");
    }

    @Test
    public void neitherSideTellsItsPeerBeforeItsQueuePairIsConnected() {
        List<Runnable> waiting = new ArrayList<>();
        owner.whenConnected = waiting::add;
        establish();
        assertEquals(calls().get(3), "connectQueuePair in=4 out=2");
        assertEquals(owner.events, List.of());
        waiting.remove(0).run();
        assertCalls("establish", "ESTABLISHED []");

        incoming(4, 4).accept(owner, CmaWire.NO_DATA);
        assertCalls("listen 5000", "connectQueuePair in=4 out=2");
        waiting.remove(0).run();
        assertCalls("accept qp=7 in=4 out=2 []");
    }

    @Test
    public void acceptThatIsAbandonedWhileItsQueuePairConnectsSendsNothing() {
        List<Runnable> waiting = new ArrayList<>();
        owner.whenConnected = waiting::add;
        incoming(4, 4).accept(owner, CmaWire.NO_DATA).abandon();
        waiting.remove(0).run();
        assertCalls("listen 5000", "connectQueuePair in=4 out=2", "destroy");
    }

    @Test
    public void shortageRefusesAConnectAndFreesItsId() {
        failureType = ReturnType.INSUFFICIENT_RESOURCES;
        failingCalls.add("resolveAddress");
        assertFails(ReturnType.INSUFFICIENT_RESOURCES, "cannot resolveAddress", this::connect);
        advanceTime(0);
        assertCalls("resolveAddress 192.0.2.2:5000 4000", "destroy");
    }

    @Test
    public void shortageLeavesARequestUnanswered() {
        failureType = ReturnType.INSUFFICIENT_RESOURCES;
        failingCalls.add("connectQueuePair");
        CmRequest request = incoming(4, 4);
        assertFails(
                ReturnType.INSUFFICIENT_RESOURCES, "connectQueuePair", () -> request.accept(owner, CmaWire.NO_DATA));
        // The event goes to the request, which still holds the id.
        id.inject(RDMA_CM_EVENT_REJECTED);
        assertEquals(owner.events, List.of());
        journal.clear();
        request.refuse();
        assertCalls("reject []", "destroy");
    }

    @Test
    public void qualifierIsFreeOnlyOnceItsIdIs() {
        ConnectionManager.Listener listener = cm.listen(5000, requests::add);
        listener.close();
        assertFalse(listener.closed().isDone());
        id.freed.complete(null);
        assertTrue(listener.closed().isDone());
    }

    @Test
    public void missingListenerIsSaidToBeOneOfCma() {
        request();
        id.inject(event(RDMA_CM_EVENT_REJECTED, CmaWire.INVALID_SERVICE_ID));
        assertEquals(
                owner.reason,
                "nothing listens on qualifier 5000 at 192.0.2.2 with cma; a cma adapter cannot connect to a"
                        + " listener that uses scm, ucm or mcm");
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
        advanceTime(DISCONNECT_NANOS - 1);
        assertCalls("disconnect");
        advanceTime(DISCONNECT_NANOS);
        assertCalls("DISCONNECTED []", "disconnect", "destroy");
    }

    @Test
    public void disconnectThatTheKernelRefusesEndsAfterTheCall() {
        failingCalls.add("disconnect");
        establish().disconnect();
        assertEquals(owner.events, List.of(EventType.ESTABLISHED));
        advanceTime(0);
        assertEquals(owner.events, List.of(EventType.ESTABLISHED, EventType.DISCONNECTED));
    }

    @Test
    public void abandonedConnectionKeepsItsIdWhileThePeerIsBeingTold() {
        establish().abandon();
        assertEquals(journal.get(journal.size() - 1), "disconnect");
        assertFalse(id.destroyed);
        advanceTime(DISCONNECT_NANOS);
        assertTrue(id.destroyed);
    }

    @Test
    public void requestThatWasQueuedForAClosedListenerIsRefused() {
        cm.listen(5000, requests::add).close();
        injectRequest(id, 4, 4);
        assertCalls("listen 5000", "destroy", "reject []", "destroy");
        assertEquals(requests, List.of());
    }

    @Test
    public void portInUseFreesTheId() {
        failingCalls.add("listen");
        assertFails(ReturnType.CONN_QUAL_IN_USE, "qualifier 5000", () -> cm.listen(5000, requests::add));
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
        cm.connect(owner, IaAddress.of("127.0.0.1"), 5000, CmaWire.NO_DATA);
        assertCalls("resolveAddress 192.0.2.1:5000 4000");
    }

    @Test
    public void badArgumentsChangeNothing() {
        IaAddress fabric = IaAddress.ofFabric(1, 2, new byte[16], 0);
        assertFails(
                ReturnType.INVALID_ADDRESS, fabric.toString(), () -> cm.connect(owner, fabric, 5000, CmaWire.NO_DATA));
        assertFails(ReturnType.INVALID_PARAMETER, "qualifier 0", () -> cm.connect(owner, PEER, 0, CmaWire.NO_DATA));
        assertFails(ReturnType.INVALID_PARAMETER, "qualifier 0", () -> cm.listen(0, requests::add));
        assertCalls();
    }

    @Test
    public void badSettingIsNamed() {
        assertFails(ReturnType.INVALID_PARAMETER, "DAPL_CM_TOS", () -> open(Map.of("DAPL_CM_TOS", "high")));
    }

    private void assertCalls(String... expected) {
        assertEquals(calls(), List.of(expected));
    }

    static void assertFails(ReturnType type, String naming, Runnable action) {
        DatException failure = expectThrows(DatException.class, action::run);
        assertEquals(failure.type(), type);
        assertTrue(failure.getMessage().contains(naming), failure.getMessage());
    }
}
