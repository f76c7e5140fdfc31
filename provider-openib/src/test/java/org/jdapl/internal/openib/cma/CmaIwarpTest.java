package org.jdapl.internal.openib.cma;

import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_DISCONNECTED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_ESTABLISHED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_REJECTED;
import static org.jdapl.internal.openib.ffi.RdmacmAbi.RDMA_CM_EVENT_UNREACHABLE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What cma makes of the events that rdma_cm has on iWARP. */
public class CmaIwarpTest extends CmaFixture {
    private static final int ECONNRESET = 104;

    @BeforeMethod
    public void sendRequest() {
        iwarp = true;
        request();
        journal.clear();
    }

    @Test
    public void replyEstablishesWithoutAConfirmation() {
        id.inject(new CmaEvent(RDMA_CM_EVENT_ESTABLISHED, 0, new CmaConnParams(9, 3, 1, new byte[] {6}), null, ""));
        assertEquals(calls(), List.of("connectQueuePair in=3 out=1", "ESTABLISHED [06]"));
    }

    @Test
    public void markerIsRepeatedOnceAfterThePeersAcceptHasReturned() {
        id.inject(RDMA_CM_EVENT_ESTABLISHED);
        journal.clear();
        advanceTime(Duration.ofMillis(500).toNanos());
        assertEquals(calls(), List.of());
        advanceTime(Duration.ofMinutes(1).toNanos());
        assertEquals(calls(), List.of("repeatFirstMarker"));
    }

    @Test
    public void connectionThatHasEndedRepeatsNoMarker() {
        id.inject(RDMA_CM_EVENT_ESTABLISHED);
        id.inject(RDMA_CM_EVENT_DISCONNECTED);
        journal.clear();
        advanceTime(Duration.ofMinutes(1).toNanos());
        assertEquals(calls(), List.of());
    }

    @DataProvider
    public Object[][] failures() {
        return new Object[][] {
            {RDMA_CM_EVENT_REJECTED, ECONNRESET, "0200020009", "PEER_REJECTED [09]", "rejected"},
            {RDMA_CM_EVENT_REJECTED, Errno.ECONNREFUSED, "02000200", "PEER_REJECTED []", "rejected"},
            {RDMA_CM_EVENT_REJECTED, Errno.ECONNREFUSED, "", "NON_PEER_REJECTED []", "nothing listens"},
            {RDMA_CM_EVENT_REJECTED, ECONNRESET, "", "NON_PEER_REJECTED []", "192.0.2.2"},
            {RDMA_CM_EVENT_UNREACHABLE, RdmacmAbi.ETIMEDOUT, "", "TIMED_OUT []", "iWARP driver"}
        };
    }

    @Test(dataProvider = "failures")
    public void errnoAndDataTellWhyAnAttemptFailed(int type, int errno, String data, String outcome, String reason) {
        id.inject(event(type, -errno, HexFormat.of().parseHex(data)));
        assertEquals(calls(), List.of(outcome, "destroy"));
        assertTrue(owner.reason.contains(reason), owner.reason);
    }

    @Test
    public void endOfAConnectionNamesTheSendThatFoundNoReceive() {
        id.inject(RDMA_CM_EVENT_ESTABLISHED);
        id.inject(RDMA_CM_EVENT_DISCONNECTED);
        assertEquals(owner.events, List.of(EventType.ESTABLISHED, EventType.DISCONNECTED));
        assertTrue(owner.reason.contains("no receive"), owner.reason);
    }
}
