package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.CompletionStatus.LOCAL_ENDPOINT;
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
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Event;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.support.Cards;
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
    /** siw copies a message of up to this size from the sender's address, and not from the pinned pages. */
    private static final int SIW_COPIES = 24;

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
        local.connect(peer);
        useMemory(MemoryKind.ALLOCATED, size + 64L);
        Contents.write(local.memory(), 0, size, 1);
        peer.run(remote -> {
            remote.receive(size - 1L, 1);
            remote.receive(size, 2);
        });
        // Both requests are posted in one call, or the connection could end before the second is posted.
        local.endpoint()
                .createBatch()
                .send(local.memory(), 0, size, 3, CompletionFlags.DEFAULT)
                .send(local.memory(), 0, size, 4, CompletionFlags.DEFAULT)
                .post();
        local.expectRefusal(SEND, 3, REMOTE_RESPONDER);
        local.expectRefusal(SEND, 4, FLUSHED);
        local.expectEnd(BROKEN, DISCONNECTED);
        peer.run(remote -> {
            remote.expectFailure(RECEIVE, 1, LOCAL_LENGTH);
            remote.expectFailure(RECEIVE, 2, FLUSHED);
            remote.expectEnd(BROKEN);
            Contents.assertBlank(remote.memory(), size - 1L, 65);
        });
    }

    /** A verbs device has pinned the pages and sends them. scif0 and the proxy's client copy them, and find them gone. */
    @Test(dataProvider = "messageSizes", groups = Groups.SMOKE)
    public void sendFromATruncatedFileCompletes(int size) {
        local.connect(peer);
        useMemory(MemoryKind.ALLOCATED, size);
        Scratch scratch = local.newScratch();
        LocalMemoryRegion region = local.zone().map(scratch.file("data", size), Privilege.LOCAL_WRITE);
        Contents.write(region, 0, size, 3);
        peer.run(remote -> remote.receive(size, 1));
        scratch.file("data", 0);
        local.endpoint().postSend(region, 0, size, 2);
        if (size <= SIW_COPIES && Cards.isSiw(attributes())) {
            local.expectFailure(SEND, 2, LOCAL_ENDPOINT);
            local.expectEnd(BROKEN);
        } else if (isPinned()) {
            local.expectSuccess(SEND, 2, size);
            peer.run(remote -> {
                remote.expectSuccess(RECEIVE, 1, size);
                Contents.assertHolds(remote.memory(), 0, size, 3);
            });
        } else {
            local.expectFailure(SEND, 2, LOCAL_PROTECTION);
            local.expectEnd(BROKEN);
        }
    }

    @Test(dataProvider = "memoryKinds")
    public void receiveIntoAClosedRegionFails(MemoryKind kind) {
        local.connect(peer);
        LocalMemoryRegion region = local.useMemory(kind, 4096);
        ByteBuffer view = region.view(0, 4096);
        local.receive(4096, 1);
        region.close();
        byte before = view.get(0);
        peer.run(remote -> {
            remote.memory().fill(0, 4096, (byte) 1);
            remote.send(4096, 2);
        });
        local.expectFailure(RECEIVE, 1, LOCAL_PROTECTION);
        local.expectEnd(BROKEN);
        assertEquals(view.get(0), before);
        peer.run(remote -> {
            Event send = remote.awaitEnd(BROKEN, DISCONNECTED).get(0);
            assertTrue(send.status() != SUCCESS || !remote.isAcknowledged(), "the send succeeded");
        });
    }

    @Test(dataProvider = "memoryKinds")
    public void waitingSendFromAClosedRegionFails(MemoryKind kind) {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        long size = largeSize();
        local.connect(peer);
        useMemory(kind, size);
        local.send(size, 1);
        local.memory().close();
        peer.run(remote -> remote.receive(size, 2));
        local.expectFailure(SEND, 1, LOCAL_PROTECTION);
        local.expectEnd(BROKEN);
        // The peer's own terminal event may have come before the receive was posted.
        peer.run(remote -> {
            until("both its events are queued", () -> remote.events().size() == 2);
            for (Event event : Events.drain(remote.events())) {
                assertTrue(event.type().isTerminal() || event.status() != SUCCESS, "a part passed for the message");
            }
        });
    }

    @Test
    public void failureEndsBothSidesThoughNeitherLooksAtItsCompletions() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.useEndpoint(options -> options.connectionDispatcher(local.newDispatcher(2)));
        peer.run(remote -> remote.useEndpoint(options -> options.connectionDispatcher(remote.newDispatcher(2))));
        local.connect(peer);
        long size = largeSize();
        useMemory(MemoryKind.ALLOCATED, size);
        // The peer has no part in this failure, so it must be told.
        local.send(size, 1);
        local.memory().close();
        peer.run(remote -> remote.receive(size, 2));

        local.expect(BROKEN);
        peer.run(remote -> remote.expect(BROKEN, DISCONNECTED));
        local.expectFailure(SEND, 1, LOCAL_PROTECTION);
    }

    private boolean isPinned() {
        return attributes().supports(Capability.OTHER_HOSTS) && !Entries.isProxied(entry);
    }
}
