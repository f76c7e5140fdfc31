package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.Operation.FETCH_AND_ADD;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE_IMMEDIATE;
import static org.jdapl.dat.ReturnType.LENGTH_ERROR;
import static org.jdapl.tests.support.Refusals.assertRefused;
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
        near.useDepth(depth);
        RemoteRegion target = connect(-1);
        for (int lap = 0; lap < 3; lap++) {
            Contents.write(near.memory(), 0, 100, lap);
            for (int i = 0; i < depth; i++) {
                near.endpoint().postRdmaWrite(near.memory(), 0, 100, target, (i + 1L) * CHUNK - 30, i);
            }
            assertFalse(near.endpoint().tryPostRdmaWrite(near.memory(), 0, 100, target, CHUNK - 30, depth, DEFAULT));
            assertTrue(near.endpoint().outstandingRequests() <= depth);
            for (int i = 0; i < depth; i++) {
                near.expectSuccess(RDMA_WRITE, i, 100);
                Contents.assertHolds(far.memory(), (i + 1L) * CHUNK - 30, 100, lap);
            }
        }
        Events.assertEmpty(near.events());
        assertEquals(near.endpoint().counters().get(Counter.RDMA_WRITES), 3L * depth);
        assertEquals(near.endpoint().counters().get(Counter.RDMA_WRITE_BYTES), 300L * depth);
    }

    @Test
    public void suppressedCrossingTransfersNeverRunOutOfQueue() {
        near.useDepth(2);
        RemoteRegion target = connect(-1);
        Contents.write(near.memory(), 0, 5L * CHUNK, 1);
        for (int i = 0; i < 30; i++) {
            Waiting.until(
                    "there is room",
                    () -> near.endpoint().tryPostRdmaWrite(near.memory(), 0, 5L * CHUNK, target, 1, 0, SUPPRESS));
        }
        Waiting.until("all have finished", () -> near.endpoint().outstandingRequests() == 0);
        Events.assertEmpty(near.events());
        Contents.assertHoldsOnly(far.memory(), 1, 5L * CHUNK, 1);
    }

    @Test
    public void batchKeepsItsOrderAndWhatDoesNotFit() {
        near.useDepth(4);
        RemoteRegion target = connect(-1);
        long length = 12L * CHUNK;
        Contents.write(near.memory(), 0, length, 1);
        SegmentList scattered =
                new SegmentList().add(near.memory(), length, 5000).add(near.memory(), length + 5000, length - 5000);
        RequestBatch batch = near.endpoint()
                .createBatch()
                .rdmaWrite(near.memory(), 0, 8, target, 0, 0, DEFAULT)
                .rdmaWrite(near.memory(), 0, length, target, 100, 1, DEFAULT)
                .rdmaRead(scattered, target, 100, 2, DEFAULT)
                .rdmaWrite(near.memory(), 0, 0, target, target.length(), 3, DEFAULT);
        assertEquals(batch.post(), 2);
        near.expectSuccess(RDMA_WRITE, 0, 8);
        near.expectSuccess(RDMA_WRITE, 1, length);
        assertEquals(batch.post(), 2);
        near.expectSuccess(RDMA_READ, 2, length);
        near.expectSuccess(RDMA_WRITE, 3, 0);
        Contents.assertHolds(near.memory(), length, length, 1);
    }

    @Test
    public void immediateDataComesOnceAfterAllBytes() {
        RemoteRegion target = connect(-1);
        far.receive(0, 1);
        Contents.write(near.memory(), 0, 2L * CHUNK, 1);
        near.endpoint().postRdmaWriteWithImmediate(near.memory(), 0, 2L * CHUNK, target, 10, 77, 2, DEFAULT);
        assertEquals(far.expectSuccess(RECEIVE_IMMEDIATE, 1, 10).immediateData(), 77);
        Contents.assertHoldsOnly(far.memory(), 10, 2L * CHUNK, 1);
        near.expectSuccess(Operation.RDMA_WRITE_WITH_IMMEDIATE, 2, 2L * CHUNK);
    }

    @DataProvider
    public static Object[] pieces() {
        return new Object[] {0, 1, 2};
    }

    @Test(dataProvider = "pieces")
    public void failureOfAnyPieceIsThatOfTheWhole(int wrong) {
        RemoteRegion target = connect(wrong);
        near.endpoint().postRdmaWrite(near.memory(), 0, 3L * CHUNK, target, 0, 1, SUPPRESS);
        near.expectFailure(RDMA_WRITE, 1, CompletionStatus.REMOTE_ACCESS);
        near.expectEnd(EventType.BROKEN);
        near.endpoint().postRdmaWrite(near.memory(), 0, 3L * CHUNK, target, 0, 2);
        near.expectFailure(RDMA_WRITE, 2, CompletionStatus.FLUSHED);
        Events.assertEmpty(near.events());
    }

    @Test
    public void transferWithMorePiecesThanTheQueueHoldsIsRefused() {
        RemoteRegion target = connect(-1);
        assertRefused(
                LENGTH_ERROR,
                () -> near.endpoint().postRdmaWrite(near.memory(), 0, 33L * CHUNK, target, 0, 1),
                "requestDepth",
                32);
        near.endpoint().postRdmaWrite(near.memory(), 0, 32L * CHUNK, target, 0, 2);
        near.expectSuccess(RDMA_WRITE, 2, 32L * CHUNK);
    }

    @Test
    public void atomicOperationUsesTheAtomicKey() {
        require(Capability.ATOMICS);
        LocalMemoryRegion word = far.zone().allocate(8, Privilege.REMOTE_ATOMIC);
        RemoteRegion real = word.remote();
        RemoteRegion target = RemoteRegion.unpack(RemoteRegion.of(real.address(), 8, real.key() ^ 0x55)
                .withAtomicKey(real.key())
                .pack());
        near.connect(far);
        near.endpoint().postFetchAndAdd(near.memory(), 0, target, 0, 5, 1);
        near.expectSuccess(FETCH_AND_ADD, 1, 8);
        assertEquals(word.getLong(0), 5);
    }

    /** Returns the far side's memory as chunks, of which one may have a wrong key. */
    private RemoteRegion connect(int wrong) {
        near.useMemory(MemoryKind.ALLOCATED, (long) CHUNKS * CHUNK);
        RemoteRegion whole =
                far.useMemory(MemoryKind.ALLOCATED, (long) CHUNKS * CHUNK).remote();
        near.connect(far);
        return RemoteRegion.ofChunks(
                whole.address(),
                whole.length(),
                CHUNK,
                IntStream.range(0, CHUNKS)
                        .map(i -> whole.key() ^ (i == wrong ? 0x55 : 0))
                        .toArray());
    }
}
