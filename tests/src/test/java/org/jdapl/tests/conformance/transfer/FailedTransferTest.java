package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.CompletionStatus.LOCAL_LENGTH;
import static org.jdapl.dat.CompletionStatus.LOCAL_PROTECTION;
import static org.jdapl.dat.CompletionStatus.REMOTE_RESPONDER;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Event;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Scratch;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Messages that cannot be delivered. */
@Test(groups = Groups.CM)
public final class FailedTransferTest extends PeerCase {
    @Factory(dataProvider = "placements")
    public FailedTransferTest(String entry, Placement placement) {
        super(entry, placement);
    }

    @DataProvider
    public static Object[] messageSizes() {
        return new Object[] {1, 64, 100_000};
    }

    @Test(dataProvider = "messageSizes", groups = Groups.SMOKE)
    public void messageLongerThanItsReceiveFailsAtBothEnds(int size) {
        near.connect(peer);
        useMemory(MemoryKind.ALLOCATED, size + 64L);
        Contents.write(near.memory(), 0, size, 1);
        peer.run(side -> {
            side.receive(size - 1L, 1);
            side.receive(size, 2);
        });
        // In one step, or the connection could end before the second is posted.
        near.endpoint()
                .createBatch()
                .send(near.memory(), 0, size, 3, CompletionFlags.DEFAULT)
                .send(near.memory(), 0, size, 4, CompletionFlags.DEFAULT)
                .post();
        near.expectFailure(SEND, 3, REMOTE_RESPONDER);
        near.expectFailure(SEND, 4, FLUSHED);
        near.expectEnd(BROKEN, DISCONNECTED);
        peer.run(side -> {
            side.expectFailure(RECEIVE, 1, LOCAL_LENGTH);
            side.expectFailure(RECEIVE, 2, FLUSHED);
            side.expectEnd(BROKEN);
            Contents.assertBlank(side.memory(), size - 1L, 65);
        });
    }

    /** A verbs device has pinned the pages and sends them. scif0 and the proxy's client copy them, and find them gone. */
    @Test(dataProvider = "messageSizes", groups = Groups.SMOKE)
    public void sendFromATruncatedFileCompletes(int size) {
        near.connect(peer);
        useMemory(MemoryKind.ALLOCATED, size);
        Scratch scratch = near.newScratch();
        LocalMemoryRegion region = near.zone().map(scratch.file("data", size), Privilege.LOCAL_WRITE);
        Contents.write(region, 0, size, 3);
        peer.run(side -> side.receive(size, 1));
        scratch.file("data", 0);
        near.endpoint().postSend(region, 0, size, 2);
        if (isPinned()) {
            near.expectSuccess(SEND, 2, size);
            peer.run(side -> {
                side.expectSuccess(RECEIVE, 1, size);
                Contents.assertHolds(side.memory(), 0, size, 3);
            });
        } else {
            near.expectFailure(SEND, 2, LOCAL_PROTECTION);
            near.expectEnd(BROKEN);
        }
    }

    @Test(dataProvider = "memoryKinds")
    public void receiveIntoAClosedRegionFails(MemoryKind kind) {
        near.connect(peer);
        LocalMemoryRegion region = near.useMemory(kind, 4096);
        ByteBuffer view = region.view(0, 4096);
        near.receive(4096, 1);
        region.close();
        byte before = view.get(0);
        peer.run(side -> {
            side.memory().fill(0, 4096, (byte) 1);
            side.send(4096, 2);
        });
        near.expectFailure(RECEIVE, 1, LOCAL_PROTECTION);
        near.expectEnd(BROKEN);
        assertEquals(view.get(0), before);
        peer.run(side ->
                assertNotEquals(side.awaitEnd(BROKEN, DISCONNECTED).get(0).status(), SUCCESS));
    }

    @Test(dataProvider = "memoryKinds")
    public void waitingSendFromAClosedRegionFails(MemoryKind kind) {
        long size = largeSize();
        near.connect(peer);
        useMemory(kind, size);
        near.send(size, 1);
        near.memory().close();
        peer.run(side -> side.receive(size, 2));
        near.expectFailure(SEND, 1, LOCAL_PROTECTION);
        near.expectEnd(BROKEN);
        // Its own terminal event may have come before the receive was posted.
        peer.run(side -> {
            until("both its events are queued", () -> side.events().size() == 2);
            for (Event event : Events.drain(side.events())) {
                assertTrue(event.type().isTerminal() || event.status() != SUCCESS, "a part passed for the message");
            }
        });
    }

    @Test
    public void failureEndsBothSidesThoughNeitherLooksAtItsCompletions() {
        near.useEndpoint(options -> options.connectionDispatcher(near.newDispatcher(2)));
        peer.run(side -> side.useEndpoint(options -> options.connectionDispatcher(side.newDispatcher(2))));
        near.connect(peer);
        long size = largeSize();
        useMemory(MemoryKind.ALLOCATED, size);
        // The peer has no part in this failure, so it must be told.
        near.send(size, 1);
        near.memory().close();
        peer.run(side -> side.receive(size, 2));

        near.expect(BROKEN);
        peer.run(side -> side.expect(BROKEN, DISCONNECTED));
        near.expectFailure(SEND, 1, LOCAL_PROTECTION);
    }

    private boolean isPinned() {
        return attributes().supports(Capability.OTHER_HOSTS) && !Entries.isProxied(entry);
    }
}
