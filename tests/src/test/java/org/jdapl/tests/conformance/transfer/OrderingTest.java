package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.FENCE;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RDMA_WRITE_WITH_IMMEDIATE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.RECEIVE_IMMEDIATE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.conformance.TransferMatrix;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** What waits for what, and what goes on without the applications. */
public final class OrderingTest extends PeerCase {
    @Factory(dataProvider = "placements")
    public OrderingTest(String entry, Placement placement) {
        super(entry, placement);
    }

    @Test(groups = Groups.SMOKE)
    public void sendWaitsForAReceiveAndHoldsBackLaterRequests() {
        near.connect(peer);
        RemoteRegion remote = peer.memory();
        // Earlier accesses open any short cut by which a write could overtake.
        for (int i = 0; i < 3; i++) {
            near.endpoint().postRdmaWrite(near.memory(), 0, 8, remote, 0, 0);
            near.expectSuccess(RDMA_WRITE, 0, 8);
        }
        Contents.write(near.memory(), 0, 128, 1);
        near.send(64, 1);
        near.endpoint().postRdmaWrite(near.memory(), 64, 64, remote, 64, 2);
        Marker.assertComesFirst(near, peer);
        peer.run(side -> {
            Contents.assertBlank(side.memory());
            side.receive(64, 3);
            side.expectSuccess(RECEIVE, 3, 64);
        });
        near.expectSuccess(SEND, 1, 64);
        near.expectSuccess(RDMA_WRITE, 2, 64);
        checkAfterWrites(side -> Contents.assertHoldsOnly(side.memory(), 0, 128, 1));
    }

    @Test
    public void writeWithImmediateWaitsForAReceiveAndLeavesItsMemoryAlone() {
        require(Transfer.WRITE_WITH_IMMEDIATE);
        near.connect(peer);
        Contents.write(near.memory(), 0, 500, 1);
        SegmentList segments = new SegmentList().add(near.memory(), 0, 500);
        near.endpoint().postRdmaWriteWithImmediate(segments, peer.memory(), 1000, 0x8102_0304, 1, DEFAULT);
        Marker.assertComesFirst(near, peer);
        peer.run(side -> {
            side.receive(16, 2);
            assertEquals(side.expectSuccess(RECEIVE_IMMEDIATE, 2, 500).immediateData(), 0x8102_0304);
            Contents.assertHoldsOnly(side.memory(), 1000, 500, 1);
        });
        near.expectSuccess(RDMA_WRITE_WITH_IMMEDIATE, 1, 500);
    }

    @Test
    public void sendCompletesThoughTheReceiverNeverPolls() {
        near.connect(peer);
        peer.run(side -> side.receive(8, 1));
        // Lets the receiver's library go to sleep, which a marker would prevent.
        Events.expectNone(near.events(), Waiting.QUIET);
        near.send(8, 2);
        near.expectSuccess(SEND, 2, 8);
    }

    @Test(dataProvider = "memoryKinds")
    public void largeSendAndWriteFinishWhileNeitherApplicationCallsTheLibrary(MemoryKind kind) {
        int size = (int) largeSize();
        near.connect(peer);
        RemoteRegion remote = useMemoryAndTarget(kind, size + 1L);
        Contents.write(near.memory(), 0, size + 1L, 1);
        peer.run(side -> side.receive(size, 1));
        near.send(size, 2);
        near.endpoint().postRdmaWrite(near.memory(), size, 1, remote, size, 3);
        peer.run(side -> {
            ByteBuffer flag = side.memory().view(size, 1);
            until("the write behind the send has landed", () -> {
                VarHandle.acquireFence();
                return flag.get(0) != Contents.BLANK;
            });
            Contents.assertHolds(side.memory(), 0, size + 1L, 1);
            side.expectSuccess(RECEIVE, 1, size);
        });
        near.expectSuccess(SEND, 2, size);
        near.expectSuccess(RDMA_WRITE, 3, 1);
    }

    /** A device that cuts the write into pieces must not wait to hear of the small ones before it. */
    @Test(dataProvider = "memoryKinds")
    public void largeWriteBehindSuppressedOnesLandsThoughNoOnePolls(MemoryKind kind) {
        int small = 40;
        long size = largeSize() / 2;
        connectWithDepth(4 * small);
        RemoteRegion remote = useMemoryAndTarget(kind, size + small);
        near.memory().fill(0, size + small, (byte) 1);
        for (int i = 0; i < small; i++) {
            near.endpoint().postRdmaWrite(near.memory(), i, 1, remote, i, i, SUPPRESS);
        }
        peer.run(side -> until("the small ones have landed", () -> side.memory().getByteAcquire(small - 1L) == 1));
        near.endpoint().postRdmaWrite(near.memory(), small, size, remote, small, small, SUPPRESS);
        peer.run(side -> until("the large one has landed", () -> side.memory().getByteAcquire(size + small - 1) == 1));
        Events.assertEmpty(near.events());
    }

    @Test(dataProvider = "memoryKinds")
    public void writtenDataIsInPlaceBeforeALaterSendArrives(MemoryKind kind) {
        long size = largeSize() / 8;
        near.connect(peer);
        RemoteRegion remote = useMemoryAndTarget(kind, size);
        for (int round = 0; round < 3; round++) {
            long seed = round;
            Contents.write(near.memory(), 0, size, seed);
            peer.run(side -> side.receive(0, 1));
            Background<Void> reader = Background.run(() -> peer.run(side -> {
                side.expectSuccess(RECEIVE, 1, 0);
                Contents.assertHolds(side.memory(), size - 64, 64, seed + size - 64);
                Contents.assertHolds(side.memory(), 0, size, seed);
            }));
            near.endpoint().postRdmaWrite(near.memory(), 0, size, remote, 0, 2, SUPPRESS);
            near.send(0, 3);
            reader.result();
            near.expectSuccess(SEND, 3, 0);
        }
    }

    @Test(dataProvider = "memoryKinds", groups = Groups.SMOKE)
    public void mixedRequestsCompleteInTheOrderOfPosting(MemoryKind kind) {
        Transfer[] mix = Arrays.stream(Transfer.values())
                .filter(transfer -> transfer.isSupported(attributes()))
                .toArray(Transfer[]::new);
        int count = 40;
        connectWithDepth(count);
        RemoteRegion remote = useMemoryAndTarget(kind, 40_000);
        Random random = new Random(3);
        Transfer[] transfers =
                random.ints(count, 0, mix.length).mapToObj(i -> mix[i]).toArray(Transfer[]::new);
        long[] sizes = random.longs(count, 0, 3).map(i -> i == 0 ? 40_000 : 8).toArray();
        for (int i = 0; i < count; i++) {
            transfers[i].post(near.endpoint(), near.memory(), 0, sizes[i], remote, i);
        }
        peer.run(side -> {
            for (int i = 0; i < count; i++) {
                transfers[i].prepareTarget(side, 0, sizes[i], i);
            }
            for (int i = 0; i < count; i++) {
                transfers[i].expectAtTarget(side, i, sizes[i]);
            }
        });
        for (int i = 0; i < count; i++) {
            near.expectSuccess(transfers[i].operation(), i, sizes[i]);
        }
        peer.run(side -> Events.assertEmpty(side.events()));
    }

    @Test(dataProvider = "memoryKinds")
    public void readSeesAnEarlierWrite(MemoryKind kind) {
        require(Transfer.READ);
        near.connect(peer);
        RemoteRegion remote = useMemoryAndTarget(kind, 8000);
        for (int seed = 0; seed < 3; seed++) {
            Contents.write(near.memory(), 0, 4000, seed);
            near.endpoint().postRdmaWrite(near.memory(), 0, 4000, remote, 0, 1, SUPPRESS);
            near.endpoint().postRdmaRead(near.memory(), 4000, 4000, remote, 0, 2);
            near.expectSuccess(RDMA_READ, 2, 4000);
            Contents.assertHolds(near.memory(), 4000, 4000, seed);
        }
    }

    @Test(dataProvider = "memoryKinds", groups = Groups.SMOKE)
    public void fencedRequestForwardsWhatAnEarlierReadFetched(MemoryKind kind) {
        require(Transfer.READ);
        long size = largeSize() / 8;
        near.connect(peer);
        RemoteRegion remote = useMemoryAndTarget(kind, size + 16);
        for (int round = 0; round < 3; round++) {
            long seed = 100L * round;
            peer.run(side -> {
                Contents.write(side.memory(), 0, size, seed);
                side.endpoint().postReceive(side.memory(), size + 8, 8, 1);
            });
            near.endpoint().postRdmaRead(near.memory(), 0, size, remote, 0, 2);
            near.endpoint().postRdmaWrite(near.memory(), size - 16, 8, remote, size, 3, FENCE.with(SUPPRESS));
            near.endpoint().postSend(near.memory(), size - 8, 8, 4, FENCE);
            near.expectSuccess(RDMA_READ, 2, size);
            near.expectSuccess(SEND, 4, 8);
            peer.run(side -> {
                side.expectSuccess(RECEIVE, 1, 8);
                Contents.assertHolds(side.memory(), size, 16, seed + size - 16);
            });
        }
    }

    @Test
    public void readsBeyondTheLimitWaitTheirTurn() {
        require(Transfer.READ);
        near.useEndpoint(options -> options.rdmaReadsOut(2));
        peer.run(side -> side.useEndpoint(options -> options.rdmaReadsIn(1)));
        near.connect(peer);
        long[] sizes = LongStream.range(3000, 3016).toArray();
        new TransferMatrix(this, MemoryKind.REGISTERED, MemoryKind.REGISTERED, sizes).pass(Transfer.READ, sizes.length);
    }

    @Test
    public void largeSendsCrossWithoutDeadlock() {
        long size = largeSize() / 2;
        near.connect(peer);
        useMemory(MemoryKind.ALLOCATED, 2 * size);
        Peer.Action exchange = side -> {
            Contents.write(side.memory(), 0, size, 1);
            side.endpoint().postReceive(side.memory(), size, size, 1);
            side.send(size, 2);
        };
        Peer.Action check = side -> {
            for (int i = 0; i < 2; i++) {
                assertEquals(Events.expect(side.events(), COMPLETION).status(), SUCCESS);
            }
            Contents.assertHolds(side.memory(), size, size, 1);
        };
        List<Peer> both = List.of(peer, Peer.of(near));
        both.forEach(end -> end.run(exchange));
        both.forEach(end -> end.run(check));
    }

    @Test
    public void cookiesComeBackUntouched() {
        near.connect(peer);
        for (long cookie : new long[] {0, -1, -1, Long.MIN_VALUE, Long.MAX_VALUE, 0x0123_4567_89ab_cdefL}) {
            near.send(1, cookie);
            peer.run(side -> {
                side.receive(1, ~cookie);
                side.expectSuccess(RECEIVE, ~cookie, 1);
            });
            near.expectSuccess(SEND, cookie, 1);
        }
    }
}
