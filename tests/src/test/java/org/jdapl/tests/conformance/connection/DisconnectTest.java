package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** How connections end. */
@Test(groups = Groups.CM)
public final class DisconnectTest extends PeerCase {
    /** The calls that end a connection at once. */
    public enum Ending {
        DISCONNECT,
        CLOSE_ENDPOINT,
        CLOSE_ZONE;

        void apply(TestEndpoint testEndpoint) {
            switch (this) {
                case DISCONNECT -> testEndpoint.endpoint().disconnect();
                case CLOSE_ENDPOINT -> testEndpoint.endpoint().close();
                case CLOSE_ZONE -> testEndpoint.zone().close();
            }
        }
    }

    @Factory(dataProvider = "placements")
    public DisconnectTest(String entry, Placement placement) {
        super(entry, placement);
    }

    @DataProvider
    public static Object[] endings() {
        return Ending.values();
    }

    @Test(dataProvider = "endings", groups = Groups.SMOKE)
    public void activeSideFlushesBothEnds(Ending ending) {
        local.connect(peer);
        leaveSendsAndReceivesOutstanding();
        ending.apply(local);
        assertAllFlushed();
        peer.run(remote -> remote.expectEnd(DISCONNECTED));
    }

    @Test(dataProvider = "endings", groups = Groups.SMOKE)
    public void passiveSideFlushesBothEnds(Ending ending) {
        local.connect(peer);
        leaveSendsAndReceivesOutstanding();
        peer.run(remote -> {
            ending.apply(remote);
            remote.expectEnd(DISCONNECTED);
        });
        assertAllFlushed();
    }

    @Test
    public void closeQueuesItsEventsAtOnce() {
        local.connect(peer);
        leaveSendsAndReceivesOutstanding();
        local.endpoint().close();
        assertEquals(local.events().size(), local.sendsWait() ? 6 : 3);
        assertAllFlushed();
    }

    @Test(groups = Groups.SMOKE)
    public void closingAnAdapterDisconnectsItsPeers() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            own.connect(peer);
            peer.run(remote -> remote.receive(8, 1));
            own.adapter().close();
        }
        peer.run(remote -> Events.assertFlushed(remote.awaitEnd(DISCONNECTED), RECEIVE, 1));
    }

    @Test(groups = Groups.SMOKE)
    public void gracefulDisconnectLetsRequestsFinish() {
        long size = largeSize() / 4;
        local.connect(peer);
        useMemory(MemoryKind.ALLOCATED, size + 8);
        Contents.write(local.memory(), 0, size + 8, 1);
        Runnable sendsAndDisconnect = () -> {
            local.receive(0, 3);
            local.send(size, 1);
            local.endpoint().postSend(local.memory(), size, 8, 2, SUPPRESS);
            local.endpoint().disconnectGracefully(TIMEOUT.multipliedBy(2));
            if (local.sendsWait()) {
                assertEquals(local.endpoint().state(), EndpointState.DISCONNECT_PENDING);
                assertRefused(INVALID_STATE, () -> local.send(1, 4), "disconnect");
            }
        };
        sendThenReceive(
                sendsAndDisconnect,
                () -> peer.run(remote -> {
                    remote.receive(size, 1);
                    remote.endpoint().postReceive(remote.memory(), size, 8, 2);
                }));
        peer.run(remote -> {
            remote.expectSuccess(RECEIVE, 1, size);
            remote.expectSuccess(RECEIVE, 2, 8);
            remote.expectEnd(DISCONNECTED);
            Contents.assertHolds(remote.memory(), 0, size + 8, 1);
        });
        local.expectSuccess(SEND, 1, size);
        local.expectFailure(RECEIVE, 3, FLUSHED);
        local.expectEnd(DISCONNECTED);
    }

    @Test
    public void gracefulDisconnectWithNothingOutstandingDoesNotWaitForItsDeadline() {
        local.connect(peer);
        local.endpoint().disconnectGracefully(Duration.ofDays(1));
        peer.run(remote -> remote.expectEnd(DISCONNECTED));
        local.expectEnd(DISCONNECTED);
    }

    @Test
    public void gracefulDisconnectTurnsAbruptAtItsDeadline() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.connect(peer);
        leaveSendsAndReceivesOutstanding();
        long start = System.nanoTime();
        local.endpoint().disconnectGracefully(QUIET);
        assertAllFlushed();
        assertTrue(System.nanoTime() - start >= QUIET.toNanos(), "it gave up early");
        peer.run(remote -> remote.expectEnd(DISCONNECTED));
    }

    @Test(dataProvider = "endings")
    public void abruptEndCutsAGracefulOneShort(Ending ending) {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.connect(peer);
        leaveSendsAndReceivesOutstanding();
        local.endpoint().disconnectGracefully(Duration.ofDays(1));
        ending.apply(local);
        assertAllFlushed();
        peer.run(remote -> remote.expectEnd(DISCONNECTED));
    }

    @Test
    public void messagesThatCompletedReachThePeerBeforeItsTerminalEvent() {
        local.connect(peer);
        peer.run(remote -> LongStream.range(0, 10).forEach(cookie -> remote.receive(8, cookie)));
        for (int cookie = 0; cookie < 8; cookie++) {
            local.send(8, cookie);
            local.expectSuccess(SEND, cookie, 8);
        }
        local.endpoint().close();
        peer.run(remote -> {
            until("it has ended", () -> remote.endpoint().state() == EndpointState.DISCONNECTED);
            LongStream.range(0, 8).forEach(cookie -> remote.expectSuccess(RECEIVE, cookie, 8));
            Events.assertFlushed(remote.awaitEnd(DISCONNECTED), RECEIVE, 8, 9);
        });
    }

    @Test
    public void furtherDisconnectsAndClosesAddNoEvent() {
        local.connect(peer);
        local.endpoint().disconnect();
        local.endpoint().disconnect();
        local.expectEnd(DISCONNECTED);
        local.endpoint().disconnect();
        local.endpoint().disconnectGracefully(Duration.ofMillis(1));
        peer.run(remote -> {
            remote.expectEnd(DISCONNECTED);
            remote.endpoint().disconnect();
            remote.endpoint().close();
            Events.assertEmpty(remote.events());
        });
        local.endpoint().close();
        Marker.assertComesFirst(local, peer);
    }

    @Test(dataProvider = "transfers")
    public void postAfterTheEndIsFlushedAtOnce(Transfer transfer) {
        require(transfer);
        local.connect(peer);
        RemoteRegion remoteRegion = peer.memory();
        local.endpoint().disconnect();
        local.expectEnd(DISCONNECTED);
        Contents.write(local.memory(), 0, 8, 1);
        transfer.post(local.endpoint(), local.memory(), 0, 8, remoteRegion, 1);
        Events.assertCompletion(local.events().poll().orElseThrow(), transfer.operation(), 1, FLUSHED, 0);
        local.receive(8, 2);
        Events.assertCompletion(local.events().poll().orElseThrow(), RECEIVE, 2, FLUSHED, 0);
        peer.run(remote -> Contents.assertBlank(remote.memory()));
    }

    @Test(dataProvider = "memoryKinds")
    public void peerStopsWritingBeforeAnOrderlyDisconnectIsReported(MemoryKind kind) {
        requireAsTarget(kind);
        long size = largeSize() / 16;
        local.connect(peer);
        useMemory(kind, size);
        byte[] target = local.memory().remote().toTriplet();
        Background<Void> writer = Background.run(() -> peer.run(remote -> {
            remote.memory().fill(0, size, (byte) 1);
            Event event;
            do {
                remote.endpoint().postRdmaWrite(remote.memory(), 0, size, RemoteRegion.fromTriplet(target), 0, 1);
                event = Events.next(remote.events());
            } while (event.type() == COMPLETION && event.status() == SUCCESS);
        }));
        for (int writes = 0; writes < 3; writes++) {
            local.memory().putByteRelease(0, (byte) 0);
            until("the peer writes", () -> local.memory().getByteAcquire(0) == 1);
        }
        local.endpoint().disconnect();
        local.expectEnd(DISCONNECTED);
        local.memory().putByte(size - 1, Contents.BLANK);
        local.memory().fill(0, size - 1, Contents.BLANK);
        writer.result();
        Contents.assertBlank(local.memory());
    }

    @Test
    public void disconnectFlushesIntoADispatcherThatIsFull() {
        local.connect(peer);
        local.events().resize(1);
        local.events().postSoftwareEvent(0);
        local.receive(8, 1);
        local.receive(8, 2);
        local.endpoint().disconnect();

        until("all its events are queued", () -> local.events().size() == 4);
        Events.expectSoftware(local.events(), 0);
        Events.assertFlushed(local.awaitEnd(DISCONNECTED), RECEIVE, 1, 2);
    }

    /** The sends stay outstanding because the peer posts no receive. An adapter whose sends cannot wait gets none. */
    private void leaveSendsAndReceivesOutstanding() {
        local.receive(8, 11);
        local.receive(8, 12);
        if (local.sendsWait()) {
            local.send(8, 1);
            local.endpoint().postSend(local.memory(), 0, 8, 2, SUPPRESS);
            local.send(TestEndpoint.MEMORY, 3);
        }
    }

    private void assertAllFlushed() {
        List<Event> completions = local.awaitEnd(DISCONNECTED);
        Events.assertFlushed(completions, SEND, local.sendsWait() ? new long[] {1, 2, 3} : new long[0]);
        Events.assertFlushed(completions, RECEIVE, 11, 12);
    }
}
