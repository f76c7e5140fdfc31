package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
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

        void apply(TestEndpoint side) {
            switch (this) {
                case DISCONNECT -> side.endpoint().disconnect();
                case CLOSE_ENDPOINT -> side.endpoint().close();
                case CLOSE_ZONE -> side.zone().close();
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
        near.connect(peer);
        leaveSendsAndReceivesOutstanding();
        ending.apply(near);
        assertAllFlushed();
        peer.run(side -> side.expectEnd(DISCONNECTED));
    }

    @Test(dataProvider = "endings", groups = Groups.SMOKE)
    public void passiveSideFlushesBothEnds(Ending ending) {
        near.connect(peer);
        leaveSendsAndReceivesOutstanding();
        peer.run(side -> {
            ending.apply(side);
            side.expectEnd(DISCONNECTED);
        });
        assertAllFlushed();
    }

    @Test
    public void closeQueuesItsEventsAtOnce() {
        near.connect(peer);
        leaveSendsAndReceivesOutstanding();
        near.endpoint().close();
        assertEquals(near.events().size(), 6);
        assertAllFlushed();
    }

    @Test(groups = Groups.SMOKE)
    public void closingAnAdapterDisconnectsItsPeers() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            own.connect(peer);
            peer.run(side -> side.receive(8, 1));
            own.adapter().close();
        }
        peer.run(side -> Events.assertFlushed(side.awaitEnd(DISCONNECTED), RECEIVE, 1));
    }

    @Test(groups = Groups.SMOKE)
    public void gracefulDisconnectLetsRequestsFinish() {
        long size = largeSize() / 4;
        near.connect(peer);
        useMemory(MemoryKind.ALLOCATED, size + 8);
        Contents.write(near.memory(), 0, size + 8, 1);
        near.send(size, 1);
        near.endpoint().postSend(near.memory(), size, 8, 2, SUPPRESS);
        near.receive(0, 3);
        near.endpoint().disconnectGracefully(PATIENCE.multipliedBy(2));
        assertEquals(near.endpoint().state(), EndpointState.DISCONNECT_PENDING);
        assertRefused(INVALID_STATE, () -> near.send(1, 4), "disconnect");
        peer.run(side -> {
            side.receive(size, 1);
            side.endpoint().postReceive(side.memory(), size, 8, 2);
            side.expectSuccess(RECEIVE, 1, size);
            side.expectSuccess(RECEIVE, 2, 8);
            side.expectEnd(DISCONNECTED);
            Contents.assertHolds(side.memory(), 0, size + 8, 1);
        });
        near.expectSuccess(SEND, 1, size);
        near.expectFailure(RECEIVE, 3, FLUSHED);
        near.expectEnd(DISCONNECTED);
    }

    @Test
    public void gracefulDisconnectWithNothingOutstandingDoesNotWaitForItsDeadline() {
        near.connect(peer);
        near.endpoint().disconnectGracefully(Duration.ofDays(1));
        peer.run(side -> side.expectEnd(DISCONNECTED));
        near.expectEnd(DISCONNECTED);
    }

    @Test
    public void gracefulDisconnectTurnsAbruptAtItsDeadline() {
        near.connect(peer);
        leaveSendsAndReceivesOutstanding();
        long start = System.nanoTime();
        near.endpoint().disconnectGracefully(QUIET);
        assertAllFlushed();
        assertTrue(System.nanoTime() - start >= QUIET.toNanos(), "it gave up early");
        peer.run(side -> side.expectEnd(DISCONNECTED));
    }

    @Test(dataProvider = "endings")
    public void abruptEndCutsAGracefulOneShort(Ending ending) {
        near.connect(peer);
        leaveSendsAndReceivesOutstanding();
        near.endpoint().disconnectGracefully(Duration.ofDays(1));
        ending.apply(near);
        assertAllFlushed();
        peer.run(side -> side.expectEnd(DISCONNECTED));
    }

    @Test
    public void messagesThatCompletedReachThePeerBeforeItsTerminalEvent() {
        near.connect(peer);
        peer.run(side -> LongStream.range(0, 10).forEach(cookie -> side.receive(8, cookie)));
        for (int cookie = 0; cookie < 8; cookie++) {
            near.send(8, cookie);
            near.expectSuccess(SEND, cookie, 8);
        }
        near.endpoint().close();
        peer.run(side -> {
            until("it has ended", () -> side.endpoint().state() == EndpointState.DISCONNECTED);
            LongStream.range(0, 8).forEach(cookie -> side.expectSuccess(RECEIVE, cookie, 8));
            Events.assertFlushed(side.awaitEnd(DISCONNECTED), RECEIVE, 8, 9);
        });
    }

    @Test
    public void furtherDisconnectsAndClosesAddNoEvent() {
        near.connect(peer);
        near.endpoint().disconnect();
        near.endpoint().disconnect();
        near.expectEnd(DISCONNECTED);
        near.endpoint().disconnect();
        near.endpoint().disconnectGracefully(Duration.ofMillis(1));
        peer.run(side -> {
            side.expectEnd(DISCONNECTED);
            side.endpoint().disconnect();
            side.endpoint().close();
            Events.assertEmpty(side.events());
        });
        near.endpoint().close();
        Marker.assertComesFirst(near, peer);
    }

    @Test(dataProvider = "transfers")
    public void postAfterTheEndIsFlushedAtOnce(Transfer transfer) {
        require(transfer);
        near.connect(peer);
        RemoteRegion remote = peer.memory();
        near.endpoint().disconnect();
        near.expectEnd(DISCONNECTED);
        Contents.write(near.memory(), 0, 8, 1);
        transfer.post(near.endpoint(), near.memory(), 0, 8, remote, 1);
        Events.assertCompletion(near.events().poll().orElseThrow(), transfer.operation(), 1, FLUSHED, 0);
        near.receive(8, 2);
        Events.assertCompletion(near.events().poll().orElseThrow(), RECEIVE, 2, FLUSHED, 0);
        peer.run(side -> Contents.assertBlank(side.memory()));
    }

    @Test(dataProvider = "memoryKinds")
    public void peerStopsWritingBeforeAnOrderlyDisconnectIsReported(MemoryKind kind) {
        requireAsTarget(kind);
        long size = largeSize() / 16;
        near.connect(peer);
        useMemory(kind, size);
        byte[] target = near.memory().remote().toTriplet();
        Background<Void> writer = Background.run(() -> peer.run(side -> {
            side.memory().fill(0, size, (byte) 1);
            Event event;
            do {
                side.endpoint().postRdmaWrite(side.memory(), 0, size, RemoteRegion.fromTriplet(target), 0, 1);
                event = Events.next(side.events());
            } while (event.type() == COMPLETION && event.status() == SUCCESS);
        }));
        for (int writes = 0; writes < 3; writes++) {
            near.memory().putByteRelease(0, (byte) 0);
            until("the peer writes", () -> near.memory().getByteAcquire(0) == 1);
        }
        near.endpoint().disconnect();
        near.expectEnd(DISCONNECTED);
        near.memory().putByte(size - 1, Contents.BLANK);
        near.memory().fill(0, size - 1, Contents.BLANK);
        writer.result();
        Contents.assertBlank(near.memory());
    }

    @Test
    public void disconnectFlushesIntoADispatcherThatIsFull() {
        near.connect(peer);
        near.events().resize(1);
        near.events().postSoftwareEvent(0);
        near.receive(8, 1);
        near.receive(8, 2);
        near.endpoint().disconnect();

        until("all its events are queued", () -> near.events().size() == 4);
        Events.expectSoftware(near.events(), 0);
        Events.assertFlushed(near.awaitEnd(DISCONNECTED), RECEIVE, 1, 2);
    }

    /** The sends stay outstanding because the peer posts no receive. */
    private void leaveSendsAndReceivesOutstanding() {
        near.send(8, 1);
        near.receive(8, 11);
        near.endpoint().postSend(near.memory(), 0, 8, 2, SUPPRESS);
        near.receive(8, 12);
        near.send(TestEndpoint.MEMORY, 3);
    }

    private void assertAllFlushed() {
        List<Event> completions = near.awaitEnd(DISCONNECTED);
        Events.assertFlushed(completions, SEND, 1, 2, 3);
        Events.assertFlushed(completions, RECEIVE, 11, 12);
    }
}
