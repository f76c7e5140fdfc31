package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.CompletionStatus.REMOTE_ACCESS;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ENDPOINT_BROKEN;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;

import java.nio.ByteBuffer;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Event;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.AsyncEvents;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** RDMA that only the peer can refuse: it completes with an error, touches no byte and breaks the connection. */
public final class RemoteAccessTest extends PeerCase {
    private static final int LENGTH = 4000;
    private static final int SIZE = 2000;

    /** What is wrong with an access. */
    public enum Mistake {
        KEY,
        PAST_THE_END,
        BEFORE_THE_START,
        PRIVILEGE,
        ZONE,
        CLOSED_REGION
    }

    @Factory(dataProvider = "placements")
    public RemoteAccessTest(String entry, Placement placement) {
        super(entry, placement);
    }

    @DataProvider
    public static Object[][] mistakes() {
        return combinations(Mistake.values(), new Object[] {Transfer.WRITE, Transfer.READ});
    }

    @Test(dataProvider = "mistakes", groups = Groups.SMOKE)
    public void firstAccessIsRefused(Mistake mistake, Transfer transfer) {
        assertAccessFails(mistake, transfer, MemoryKind.ALLOCATED, 0);
    }

    @Test(dataProvider = "mistakes")
    public void accessAfterSuccessfulOnesIsRefused(Mistake mistake, Transfer transfer) {
        assertAccessFails(mistake, transfer, MemoryKind.ALLOCATED, 3);
    }

    @Test(dataProvider = "mistakes")
    public void accessToRegisteredMemoryIsRefused(Mistake mistake, Transfer transfer) {
        assertAccessFails(mistake, transfer, MemoryKind.REGISTERED, 1);
    }

    @Test
    public void writeWithImmediateIsRefusedLikeAWrite() {
        assertAccessFails(Mistake.PAST_THE_END, Transfer.WRITE_WITH_IMMEDIATE, MemoryKind.MAPPED, 0);
    }

    @Test
    public void shortWriteWithImmediateThatIsRefusedOnlyFlushesTheReceive() {
        require(Transfer.WRITE_WITH_IMMEDIATE);
        local.connect(peer);
        peer.run(remote -> remote.receive(0, 1));

        Transfer.WRITE_WITH_IMMEDIATE.post(
                local.endpoint(), local.memory(), 0, 8, forge(Mistake.KEY, peer.memory()), 2);

        local.expectFailure(Transfer.WRITE_WITH_IMMEDIATE.operation(), 2, REMOTE_ACCESS);
        peer.run(remote -> {
            Events.assertFlushed(remote.awaitEnd(BROKEN), RECEIVE, 1);
            AsyncEvents.expectBroken(remote);
        });
    }

    @Test
    public void regionWithNoRemotePrivilegeIsOutOfReach() {
        local.connect(peer);
        peer.run(remote -> remote.useMemory(remote.zone().allocate(LENGTH, LOCAL_WRITE)));
        Contents.write(local.memory(), 0, SIZE, 1);
        // A suppressed request has an event only if it fails.
        CompletionFlags flags = local.isAcknowledged() ? SUPPRESS : CompletionFlags.DEFAULT;
        local.endpoint().postRdmaWrite(local.memory(), 0, SIZE, peer.memory(), 0, 1, flags);
        local.expectRefusal(RDMA_WRITE, 1, REMOTE_ACCESS);
        local.expectEnd(local.endsAfterRefusal());
        peer.run(remote -> Contents.assertBlank(remote.memory()));
    }

    @Test
    public void ownerHearsOfAWrongKeyOnItsAsyncDispatcher() {
        require(Capability.ACKNOWLEDGED_COMPLETIONS);
        local.connect(peer);
        local.endpoint().postRdmaWrite(local.memory(), 0, SIZE, forge(Mistake.KEY, peer.memory()), 0, 1);
        peer.run(remote -> {
            Event event;
            // The adapter is shared, so a late event of an earlier case may come first.
            do {
                event = Events.expect(remote.adapter().asyncDispatcher(), ENDPOINT_BROKEN);
            } while (!event.endpoint().equals(remote.endpoint()));
            assertFalse(event.reason().isBlank());
        });
    }

    private void assertAccessFails(Mistake mistake, Transfer transfer, MemoryKind kind, int earlierAccesses) {
        require(transfer);
        requireAsTarget(kind);
        boolean reading = transfer == Transfer.READ;
        Privilege other = reading ? REMOTE_WRITE : REMOTE_READ;
        Privilege[] privileges =
                mistake == Mistake.PRIVILEGE ? new Privilege[] {LOCAL_WRITE, other} : Privilege.values();
        peer.run(remote -> remote.useMemory(kind.create(remote.zone(), LENGTH, privileges)));
        RemoteRegion target = peer.memory();
        local.connect(peer);
        Transfer allowed = mistake != Mistake.PRIVILEGE ? transfer : reading ? Transfer.WRITE : Transfer.READ;
        for (int i = 0; i < earlierAccesses; i++) {
            require(allowed);
            allowed.post(local.endpoint(), local.memory(), 0, SIZE, target, 0);
            local.expectSuccess(allowed.operation(), 0, SIZE);
        }
        checkAfterWrites(remote -> Contents.write(remote.memory(), 0, LENGTH, 1));
        if (mistake == Mistake.ZONE) {
            reconnectToAnotherZone();
        } else if (mistake == Mistake.CLOSED_REGION) {
            peer.run(remote -> replaceRegion(remote, kind));
        }
        peer.run(remote -> transfer.prepareTarget(remote, 0, 0, 0));

        // Both requests are posted in one call, or the connection could end before the second is posted.
        RequestBatch batch = local.endpoint().createBatch();
        transfer.add(
                batch,
                new SegmentList().add(local.memory(), 0, SIZE),
                forge(mistake, target),
                0,
                1,
                CompletionFlags.DEFAULT);
        // iWARP checks a read's key only as it answers, and may have placed a later write by then.
        CompletionFlags behind = local.isAcknowledged() ? CompletionFlags.DEFAULT : CompletionFlags.FENCE;
        batch.rdmaWrite(local.memory(), 0, SIZE, target, 0, 2, behind).post();

        local.expectRefusal(transfer.operation(), 1, REMOTE_ACCESS);
        local.expectRefusal(RDMA_WRITE, 2, FLUSHED);
        local.expectEnd(local.endsAfterRefusal());
        Contents.assertBlank(local.memory());
        peer.run(remote -> {
            remote.awaitEnd(BROKEN, DISCONNECTED).forEach(receive -> assertNotEquals(receive.status(), SUCCESS));
            Contents.assertHolds(remote.memory(), 0, LENGTH, 1);
        });
    }

    /** Leaves the first connection up, along with whatever it has learnt of the region. */
    private void reconnectToAnotherZone() {
        local.useDepth(4);
        peer.run(remote -> remote.useEndpoint(remote.sibling().zone().createEndpoint(remote.events())));
        local.connect(peer);
    }

    /** Closes the region and makes another, which may well get its address and its slot in a table of keys. */
    private static void replaceRegion(TestEndpoint testEndpoint, MemoryKind kind) {
        ByteBuffer sameMemory = testEndpoint.memory().view(0, LENGTH);
        testEndpoint.memory().close();
        if (kind == MemoryKind.REGISTERED) {
            testEndpoint.useMemory(testEndpoint.zone().register(sameMemory, Privilege.values()));
        } else {
            testEndpoint.useMemory(kind, LENGTH);
        }
        Contents.write(testEndpoint.memory(), 0, LENGTH, 1);
    }

    private static RemoteRegion forge(Mistake mistake, RemoteRegion real) {
        return switch (mistake) {
            case KEY -> RemoteRegion.of(real.address(), SIZE, real.key() ^ 0x55);
            case PAST_THE_END -> RemoteRegion.of(real.address() + LENGTH - SIZE + 1, SIZE, real.key());
            case BEFORE_THE_START -> RemoteRegion.of(real.address() - 1, SIZE, real.key());
            case PRIVILEGE, ZONE, CLOSED_REGION -> real;
        };
    }
}
