package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.Operation.FETCH_AND_ADD;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE_IMMEDIATE;
import static org.jdapl.dat.ReturnType.LENGTH_ERROR;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.stream.IntStream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Counter;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** RDMA that crosses a peer's chunks is one operation to its application. The chunks here are one region under one key. */
@Test(groups = Groups.SMOKE)
public final class PiecesTest extends OneProcessCase {
    private static final int CHUNK = 4096;
    private static final int CHUNKS = 64;

    @Factory(dataProvider = "devices")
    public PiecesTest(String entry) {
        super(entry);
    }

    @Test
    public void fullQueueOfCrossingTransfersFitsAndNoMore() {
        int depth = 40;
        local.useDepth(depth);
        RemoteRegion target = connect(-1);
        for (int lap = 0; lap < 3; lap++) {
            Contents.write(local.memory(), 0, 100, lap);
            for (int i = 0; i < depth; i++) {
                local.endpoint().postRdmaWrite(local.memory(), 0, 100, target, (i + 1L) * CHUNK - 30, i);
            }
            assertFalse(local.endpoint().tryPostRdmaWrite(local.memory(), 0, 100, target, CHUNK - 30, depth, DEFAULT));
            assertTrue(local.endpoint().outstandingRequests() <= depth);
            for (int i = 0; i < depth; i++) {
                local.expectSuccess(RDMA_WRITE, i, 100);
            }
            awaitWrites(local);
            for (int i = 0; i < depth; i++) {
                Contents.assertHolds(remote.memory(), (i + 1L) * CHUNK - 30, 100, lap);
            }
        }
        Events.assertEmpty(local.events());
        assertEquals(local.endpoint().counters().get(Counter.RDMA_WRITES), 3L * depth);
        assertEquals(local.endpoint().counters().get(Counter.RDMA_WRITE_BYTES), 300L * depth);
    }

    @Test
    public void suppressedCrossingTransfersNeverRunOutOfQueue() {
        local.useDepth(2);
        RemoteRegion target = connect(-1);
        Contents.write(local.memory(), 0, 5L * CHUNK, 1);
        for (int i = 0; i < 30; i++) {
            Waiting.until(
                    "there is room",
                    () -> local.endpoint().tryPostRdmaWrite(local.memory(), 0, 5L * CHUNK, target, 1, 0, SUPPRESS));
        }
        Waiting.until("all have finished", () -> local.endpoint().outstandingRequests() == 0);
        Events.assertEmpty(local.events());
        Contents.assertHoldsOnly(remote.memory(), 1, 5L * CHUNK, 1);
    }

    @Test
    public void batchKeepsItsOrderAndWhatDoesNotFit() {
        local.useDepth(4);
        RemoteRegion target = connect(-1);
        long length = 12L * CHUNK;
        Contents.write(local.memory(), 0, length, 1);
        SegmentList scattered =
                new SegmentList().add(local.memory(), length, 5000).add(local.memory(), length + 5000, length - 5000);
        RequestBatch batch = local.endpoint()
                .createBatch()
                .rdmaWrite(local.memory(), 0, 8, target, 0, 0, DEFAULT)
                .rdmaWrite(local.memory(), 0, length, target, 100, 1, DEFAULT)
                .rdmaRead(scattered, target, 100, 2, DEFAULT)
                .rdmaWrite(local.memory(), 0, 0, target, target.length(), 3, DEFAULT);
        assertEquals(batch.post(), 2);
        local.expectSuccess(RDMA_WRITE, 0, 8);
        local.expectSuccess(RDMA_WRITE, 1, length);
        assertEquals(batch.post(), 2);
        local.expectSuccess(RDMA_READ, 2, length);
        local.expectSuccess(RDMA_WRITE, 3, 0);
        Contents.assertHolds(local.memory(), length, length, 1);
    }

    @Test
    public void immediateDataComesOnceAfterAllBytes() {
        require(Capability.IMMEDIATE_DATA);
        RemoteRegion target = connect(-1);
        remote.receive(0, 1);
        Contents.write(local.memory(), 0, 2L * CHUNK, 1);
        local.endpoint().postRdmaWriteWithImmediate(local.memory(), 0, 2L * CHUNK, target, 10, 77, 2, DEFAULT);
        assertEquals(remote.expectSuccess(RECEIVE_IMMEDIATE, 1, 10).immediateData(), 77);
        Contents.assertHoldsOnly(remote.memory(), 10, 2L * CHUNK, 1);
        local.expectSuccess(Operation.RDMA_WRITE_WITH_IMMEDIATE, 2, 2L * CHUNK);
    }

    @DataProvider
    public static Object[] pieces() {
        return new Object[] {0, 1, 2};
    }

    @Test(dataProvider = "pieces")
    public void failureOfAnyPieceIsThatOfTheWhole(int wrong) {
        require(Capability.ACKNOWLEDGED_COMPLETIONS);
        RemoteRegion target = connect(wrong);
        local.endpoint().postRdmaWrite(local.memory(), 0, 3L * CHUNK, target, 0, 1, SUPPRESS);
        local.expectFailure(RDMA_WRITE, 1, CompletionStatus.REMOTE_ACCESS);
        local.expectEnd(EventType.BROKEN);
        local.endpoint().postRdmaWrite(local.memory(), 0, 3L * CHUNK, target, 0, 2);
        local.expectFailure(RDMA_WRITE, 2, CompletionStatus.FLUSHED);
        Events.assertEmpty(local.events());
    }

    @Test
    public void transferWithMorePiecesThanTheQueueHoldsIsRefused() {
        // With more segments, a device that reads only one at a time would get more spare slots.
        local.useEndpoint(options -> options.maxSegments(1));
        RemoteRegion target = connect(-1);
        assertRefused(
                LENGTH_ERROR,
                () -> local.endpoint().postRdmaWrite(local.memory(), 0, 33L * CHUNK, target, 0, 1),
                "requestDepth",
                32);
        local.endpoint().postRdmaWrite(local.memory(), 0, 32L * CHUNK, target, 0, 2);
        local.expectSuccess(RDMA_WRITE, 2, 32L * CHUNK);
    }

    @Test
    public void atomicOperationUsesTheAtomicKey() {
        require(Capability.ATOMICS);
        LocalMemoryRegion word = remote.zone().allocate(8, Privilege.REMOTE_ATOMIC);
        RemoteRegion real = word.remote();
        RemoteRegion target = RemoteRegion.unpack(RemoteRegion.of(real.address(), 8, real.key() ^ 0x55)
                .withAtomicKey(real.key())
                .pack());
        local.connect(remote);
        local.endpoint().postFetchAndAdd(local.memory(), 0, target, 0, 5, 1);
        local.expectSuccess(FETCH_AND_ADD, 1, 8);
        assertEquals(word.getLong(0), 5);
    }

    /** Returns the remote side's memory as chunks, of which one may have a wrong key. */
    private RemoteRegion connect(int wrong) {
        local.useMemory(MemoryKind.ALLOCATED, (long) CHUNKS * CHUNK);
        RemoteRegion whole =
                remote.useMemory(MemoryKind.ALLOCATED, (long) CHUNKS * CHUNK).remote();
        local.connect(remote);
        return RemoteRegion.ofChunks(
                whole.address(),
                whole.length(),
                CHUNK,
                IntStream.range(0, CHUNKS)
                        .map(i -> whole.key() ^ (i == wrong ? 0x55 : 0))
                        .toArray());
    }
}
