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
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jdapl.dat.Capability;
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
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.connect(peer);
        RemoteRegion target = peer.memory();
        // Earlier accesses enable any direct path by which a write could overtake.
        for (int i = 0; i < 3; i++) {
            local.endpoint().postRdmaWrite(local.memory(), 0, 8, target, 0, 0);
            local.expectSuccess(RDMA_WRITE, 0, 8);
        }
        Contents.write(local.memory(), 0, 128, 1);
        local.send(64, 1);
        local.endpoint().postRdmaWrite(local.memory(), 64, 64, target, 64, 2);
        Marker.assertComesFirst(local, peer);
        peer.run(remote -> {
            Contents.assertBlank(remote.memory());
            remote.receive(64, 3);
            remote.expectSuccess(RECEIVE, 3, 64);
        });
        local.expectSuccess(SEND, 1, 64);
        local.expectSuccess(RDMA_WRITE, 2, 64);
        checkAfterWrites(remote -> Contents.assertHoldsOnly(remote.memory(), 0, 128, 1));
    }

    @Test
    public void writeWithImmediateWaitsForAReceiveAndLeavesItsMemoryAlone() {
        require(Transfer.WRITE_WITH_IMMEDIATE);
        local.connect(peer);
        Contents.write(local.memory(), 0, 500, 1);
        SegmentList segments = new SegmentList().add(local.memory(), 0, 500);
        local.endpoint().postRdmaWriteWithImmediate(segments, peer.memory(), 1000, 0x8102_0304, 1, DEFAULT);
        Marker.assertComesFirst(local, peer);
        peer.run(remote -> {
            remote.receive(16, 2);
            assertEquals(remote.expectSuccess(RECEIVE_IMMEDIATE, 2, 500).immediateData(), 0x8102_0304);
            Contents.assertHoldsOnly(remote.memory(), 1000, 500, 1);
        });
        local.expectSuccess(RDMA_WRITE_WITH_IMMEDIATE, 1, 500);
    }

    @Test
    public void sendCompletesThoughTheReceiverNeverPolls() {
        local.connect(peer);
        peer.run(remote -> remote.receive(8, 1));
        // Lets the receiver's library go to sleep, which a marker would prevent.
        Events.expectNone(local.events(), Waiting.QUIET);
        local.send(8, 2);
        local.expectSuccess(SEND, 2, 8);
    }

    @Test(dataProvider = "memoryKinds")
    public void largeSendAndWriteFinishWhileNeitherApplicationCallsTheLibrary(MemoryKind kind) {
        int size = (int) largeSize();
        local.connect(peer);
        RemoteRegion target = useMemoryAndTarget(kind, size + 1L);
        Contents.write(local.memory(), 0, size + 1L, 1);
        peer.run(remote -> remote.receive(size, 1));
        local.send(size, 2);
        local.endpoint().postRdmaWrite(local.memory(), size, 1, target, size, 3);
        peer.run(remote -> {
            ByteBuffer flag = remote.memory().view(size, 1);
            until("the write behind the send has landed", () -> {
                VarHandle.acquireFence();
                return flag.get(0) != Contents.BLANK;
            });
            Contents.assertHolds(remote.memory(), 0, size + 1L, 1);
            remote.expectSuccess(RECEIVE, 1, size);
        });
        local.expectSuccess(SEND, 2, size);
        local.expectSuccess(RDMA_WRITE, 3, 1);
    }

    /** A device that cuts the write into pieces must not wait for the completions of the small writes before it. */
    @Test(dataProvider = "memoryKinds")
    public void largeWriteBehindSuppressedOnesLandsThoughNoOnePolls(MemoryKind kind) {
        int small = 40;
        long size = largeSize() / 2;
        connectWithDepth(4 * small);
        RemoteRegion target = useMemoryAndTarget(kind, size + small);
        local.memory().fill(0, size + small, (byte) 1);
        for (int i = 0; i < small; i++) {
            local.endpoint().postRdmaWrite(local.memory(), i, 1, target, i, i, SUPPRESS);
        }
        peer.run(remote ->
                until("the small ones have landed", () -> remote.memory().getByteAcquire(small - 1L) == 1));
        local.endpoint().postRdmaWrite(local.memory(), small, size, target, small, small, SUPPRESS);
        peer.run(remote ->
                until("the large one has landed", () -> remote.memory().getByteAcquire(size + small - 1) == 1));
        Events.assertEmpty(local.events());
    }

    @Test(dataProvider = "memoryKinds")
    public void writtenDataIsInPlaceBeforeALaterSendArrives(MemoryKind kind) {
        long size = largeSize() / 8;
        local.connect(peer);
        RemoteRegion target = useMemoryAndTarget(kind, size);
        for (int round = 0; round < 3; round++) {
            long seed = round;
            Contents.write(local.memory(), 0, size, seed);
            peer.run(remote -> remote.receive(0, 1));
            Background<Void> reader = Background.run(() -> peer.run(remote -> {
                remote.expectSuccess(RECEIVE, 1, 0);
                Contents.assertHolds(remote.memory(), size - 64, 64, seed + size - 64);
                Contents.assertHolds(remote.memory(), 0, size, seed);
            }));
            local.endpoint().postRdmaWrite(local.memory(), 0, size, target, 0, 2, SUPPRESS);
            local.send(0, 3);
            reader.result();
            local.expectSuccess(SEND, 3, 0);
        }
    }

    @Test(dataProvider = "memoryKinds", groups = Groups.SMOKE)
    public void mixedRequestsCompleteInTheOrderOfPosting(MemoryKind kind) {
        Transfer[] mix = Arrays.stream(Transfer.values())
                .filter(transfer -> transfer.isSupported(attributes()))
                .toArray(Transfer[]::new);
        int count = 40;
        connectWithDepth(count);
        RemoteRegion target = useMemoryAndTarget(kind, 40_000);
        Random random = new Random(3);
        Transfer[] transfers =
                random.ints(count, 0, mix.length).mapToObj(i -> mix[i]).toArray(Transfer[]::new);
        long[] sizes = random.longs(count, 0, 3).map(i -> i == 0 ? 40_000 : 8).toArray();
        sendThenReceive(
                () -> IntStream.range(0, count)
                        .forEach(i -> transfers[i].post(local.endpoint(), local.memory(), 0, sizes[i], target, i)),
                () -> peer.run(remote ->
                        IntStream.range(0, count).forEach(i -> transfers[i].prepareTarget(remote, 0, sizes[i], i))));
        peer.run(remote -> {
            for (int i = 0; i < count; i++) {
                transfers[i].expectAtTarget(remote, i, sizes[i]);
            }
        });
        for (int i = 0; i < count; i++) {
            local.expectSuccess(transfers[i].operation(), i, sizes[i]);
        }
        peer.run(remote -> Events.assertEmpty(remote.events()));
    }

    @Test(dataProvider = "memoryKinds")
    public void readSeesAnEarlierWrite(MemoryKind kind) {
        require(Transfer.READ);
        local.connect(peer);
        RemoteRegion target = useMemoryAndTarget(kind, 8000);
        for (int seed = 0; seed < 3; seed++) {
            Contents.write(local.memory(), 0, 4000, seed);
            local.endpoint().postRdmaWrite(local.memory(), 0, 4000, target, 0, 1, SUPPRESS);
            local.endpoint().postRdmaRead(local.memory(), 4000, 4000, target, 0, 2);
            local.expectSuccess(RDMA_READ, 2, 4000);
            Contents.assertHolds(local.memory(), 4000, 4000, seed);
        }
    }

    @Test(dataProvider = "memoryKinds", groups = Groups.SMOKE)
    public void fencedRequestForwardsWhatAnEarlierReadFetched(MemoryKind kind) {
        require(Transfer.READ);
        long size = largeSize() / 8;
        local.connect(peer);
        RemoteRegion target = useMemoryAndTarget(kind, size + 16);
        for (int round = 0; round < 3; round++) {
            long seed = 100L * round;
            peer.run(remote -> {
                Contents.write(remote.memory(), 0, size, seed);
                remote.endpoint().postReceive(remote.memory(), size + 8, 8, 1);
            });
            local.endpoint().postRdmaRead(local.memory(), 0, size, target, 0, 2);
            local.endpoint().postRdmaWrite(local.memory(), size - 16, 8, target, size, 3, FENCE.with(SUPPRESS));
            local.endpoint().postSend(local.memory(), size - 8, 8, 4, FENCE);
            local.expectSuccess(RDMA_READ, 2, size);
            local.expectSuccess(SEND, 4, 8);
            peer.run(remote -> {
                remote.expectSuccess(RECEIVE, 1, 8);
                Contents.assertHolds(remote.memory(), size, 16, seed + size - 16);
            });
        }
    }

    @Test
    public void readsBeyondTheLimitWaitTheirTurn() {
        require(Transfer.READ);
        local.useEndpoint(options -> options.rdmaReadsOut(2));
        peer.run(remote -> remote.useEndpoint(options -> options.rdmaReadsIn(1)));
        local.connect(peer);
        long[] sizes = LongStream.range(3000, 3016).toArray();
        new TransferMatrix(this, MemoryKind.REGISTERED, MemoryKind.REGISTERED, sizes).pass(Transfer.READ, sizes.length);
    }

    @Test
    public void largeSendsCrossWithoutDeadlock() {
        long size = largeSize() / 2;
        local.connect(peer);
        useMemory(MemoryKind.ALLOCATED, 2 * size);
        Peer.Action receive = testEndpoint -> testEndpoint.endpoint().postReceive(testEndpoint.memory(), size, size, 1);
        Peer.Action check = testEndpoint -> {
            for (int i = 0; i < 2; i++) {
                assertEquals(Events.expect(testEndpoint.events(), COMPLETION).status(), SUCCESS);
            }
            Contents.assertHolds(testEndpoint.memory(), size, size, 1);
        };
        List<Peer> both = List.of(peer, Peer.of(local));
        both.forEach(end -> end.run(testEndpoint -> Contents.write(testEndpoint.memory(), 0, size, 1)));
        sendThenReceive(
                () -> both.forEach(end -> end.run(testEndpoint -> testEndpoint.send(size, 2))),
                () -> both.forEach(end -> end.run(receive)));
        both.forEach(end -> end.run(check));
    }

    @Test
    public void cookiesComeBackUntouched() {
        local.connect(peer);
        for (long cookie : new long[] {0, -1, -1, Long.MIN_VALUE, Long.MAX_VALUE, 0x0123_4567_89ab_cdefL}) {
            sendThenReceive(() -> local.send(1, cookie), () -> peer.run(remote -> remote.receive(1, ~cookie)));
            peer.run(remote -> remote.expectSuccess(RECEIVE, ~cookie, 1));
            local.expectSuccess(SEND, cookie, 1);
        }
    }
}
