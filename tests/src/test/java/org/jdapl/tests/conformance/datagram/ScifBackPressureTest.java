package org.jdapl.tests.conformance.datagram;

import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.concurrent.TimeUnit;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.IaAddress;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.SkipException;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** A datagram that finds its ring on scif0 full waits in the send queue, and the post does not wait with it. */
public final class ScifBackPressureTest extends OneProcessCase {
    private static final int SIZE = 4096;
    private static final int RECEIVED_SIZE = Endpoint.DATAGRAM_HEADER_BYTES + SIZE;
    private static final int RING_CAPACITY = (512 << 10) / SIZE;
    private static final int BURST = 400;
    private static final int STALL_TIMEOUT_MILLIS = 100;

    private PeerProcess stopped;

    @Factory(dataProvider = "scifEntries")
    public ScifBackPressureTest(String entry) {
        super(entry);
    }

    @AfterMethod(alwaysRun = true)
    public void resumePeer() {
        if (stopped != null) {
            stopped.close();
            stopped = null;
        }
    }

    @Test
    public void burstBetweenEndpointsOnOneDispatcherArrivesWhole() {
        AddressHandle peer = prepareBurst(local);
        post(peer, 0, BURST);
        int sends = 0;
        int receives = 0;
        while (sends + receives < 2 * BURST) {
            Event event = Events.next(local.events());
            if (event.operation() == SEND) {
                Events.assertCompletion(event, SEND, sends++, SUCCESS, SIZE);
            } else {
                Events.assertCompletion(event, RECEIVE, receives++, SUCCESS, RECEIVED_SIZE);
            }
        }
    }

    @Test
    public void burstLeavesThoughItsSenderNeverPolls() {
        post(prepareBurst(remote), 0, BURST);
        expectBurst();
    }

    @Test
    public void suppressedBurstIsNotRefusedByAShortQueue() {
        if (Entries.isProxied(entry)) {
            throw new SkipException("through the proxy, any burst can outrun a short queue");
        }
        Datagrams.use(local, options -> options.requestDepth(16));
        AddressHandle stalled = stalledReceiver();
        for (int cookie = 0; cookie < BURST; cookie++) {
            local.endpoint().postSendTo(stalled, local.memory(), 0, SIZE, cookie, CompletionFlags.SUPPRESS);
        }
        post(stalled, BURST, BURST + 1);
        expectSends(BURST, BURST + 1);
    }

    @Test
    public void burstLeavesThoughItsEndpointIsClosedAtOnce() {
        if (Entries.isProxied(entry)) {
            throw new SkipException("a close flushes the posts that the proxy has not taken yet");
        }
        post(prepareBurst(remote), 0, BURST);
        local.endpoint().close();
        expectBurst();
    }

    @Test
    public void receiverThatNeverDrainsBlocksNoPostAndDelaysSendsOnlyOnce() {
        Datagrams.use(local, options -> options.requestDepth(BURST));
        AddressHandle stalled = stalledReceiver();

        post(stalled, 0, RING_CAPACITY);
        expectSends(0, RING_CAPACITY);
        post(stalled, RING_CAPACITY, RING_CAPACITY + 1);
        assertEquals(local.events().size(), 0, "completions of a send that has no room");
        post(stalled, RING_CAPACITY + 1, BURST);
        // This thread sleeps, so the progress thread must notice the timeout.
        expectSends(RING_CAPACITY, BURST);
        if (!Entries.isProxied(entry)) {
            assertEquals(local.endpoint().counters().get(Counter.DROPPED_DATAGRAMS), BURST - RING_CAPACITY);
        }

        Datagrams.use(remote);
        Datagrams.assertArrives(local, Datagrams.handle(local, remote), remote, 100);
        long start = System.nanoTime();
        for (int cookie = 0; cookie < BURST; cookie++) {
            post(stalled, cookie, cookie + 1);
            expectSends(cookie, cookie + 1);
        }
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        assertTrue(millis < BURST * STALL_TIMEOUT_MILLIS / 4, "sends to a stalled receiver took " + millis + " ms");
    }

    /** Returns a handle to an endpoint in a stopped process. That process uses no proxy, which would read for it. */
    private AddressHandle stalledReceiver() {
        stopped = PeerProcess.shared(entry.replaceFirst("-(mss|mxs|mfo)$", ""));
        IaAddress address = IaAddress.fromBytes(
                stopped.ask(peer -> Datagrams.use(peer).localAddress().toBytes()));
        stopped.pause();
        return local.zone().createAddressHandle(address);
    }

    /** Posts the receives for a burst on a new endpoint, and then gives the local side a new endpoint to send it. */
    private AddressHandle prepareBurst(TestEndpoint receiver) {
        Endpoint target = Datagrams.use(receiver, options -> options.receiveDepth(BURST));
        for (int i = 0; i < BURST; i++) {
            receiver.receive(RECEIVED_SIZE, i);
        }
        Datagrams.use(local, options -> options.requestDepth(BURST));
        return local.zone().createAddressHandle(target.localAddress());
    }

    private void post(AddressHandle peer, int from, int to) {
        for (int cookie = from; cookie < to; cookie++) {
            local.endpoint().postSendTo(peer, local.memory(), 0, SIZE, cookie);
        }
    }

    private void expectSends(int from, int to) {
        for (int cookie = from; cookie < to; cookie++) {
            local.expectSuccess(SEND, cookie, SIZE);
        }
    }

    private void expectBurst() {
        for (int cookie = 0; cookie < BURST; cookie++) {
            remote.expectSuccess(RECEIVE, cookie, RECEIVED_SIZE);
        }
    }
}
