package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.FENCE;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RDMA_WRITE_WITH_IMMEDIATE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.RECEIVE_IMMEDIATE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.ReturnType.INSUFFICIENT_RESOURCES;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.stream.LongStream;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Queue depths, suppressed completions and batches. */
@Test(groups = Groups.SMOKE)
public final class QueueTest extends OneProcessCase {
    private static final int DEPTH = 4;

    @Factory(dataProvider = "entries")
    public QueueTest(String entry) {
        super(entry);
    }

    @Test
    public void receiveCountsUntilItsEventIsTaken() {
        Endpoint endpoint = near.useDepth(DEPTH);
        LongStream.range(0, DEPTH).forEach(cookie -> near.receive(8, cookie));
        assertRefused(INSUFFICIENT_RESOURCES, () -> near.receive(8, 9), "receive", DEPTH);
        near.connect(far);
        far.send(8, 0);
        until("its event is queued", () -> near.events().size() == 1);
        assertFalse(endpoint.tryPostReceive(new SegmentList(), 9));
        near.expectSuccess(RECEIVE, 0, 8);
        assertTrue(endpoint.tryPostReceive(near.memory(), 0, 8, 4));
        assertFalse(endpoint.tryPostReceive(near.memory(), 0, 8, 9));
        endpoint.disconnect();
        Events.assertFlushed(near.awaitEnd(DISCONNECTED), RECEIVE, 1, 2, 3, 4);
    }

    @Test(dataProvider = "transfers")
    public void requestCountsUntilItsEventIsTaken(Transfer transfer) {
        require(transfer);
        near.useDepth(DEPTH);
        queueCompletions(DEPTH);
        RemoteRegion remote = far.memory().remote();
        transfer.prepareTarget(far, 0, 8, DEPTH);
        assertFalse(near.endpoint().tryPostSend(near.memory(), 0, 8, 9, DEFAULT));
        assertRefused(
                INSUFFICIENT_RESOURCES,
                () -> transfer.post(near.endpoint(), near.memory(), 0, 8, remote, 9),
                "request",
                DEPTH);
        near.expectSuccess(RDMA_WRITE, 0, 8);
        transfer.post(near.endpoint(), near.memory(), 0, 8, remote, DEPTH);
        LongStream.range(1, DEPTH).forEach(cookie -> near.expectSuccess(RDMA_WRITE, cookie, 8));
        near.expectSuccess(transfer.operation(), DEPTH, 8);
    }

    @Test
    public void handlerCanReuseTheSlotOfItsEvent() {
        near.useDepth(1);
        queueCompletions(1);
        RemoteRegion remote = far.memory().remote();
        near.events().poll(event -> near.endpoint().postRdmaWrite(near.memory(), 0, 8, remote, 0, 1), 1);
        near.expectSuccess(RDMA_WRITE, 1, 8);
    }

    @Test
    public void deepestQueuesCanBeCreated() {
        int depth = attributes().maxQueueDepth();
        assertEquals(near.useDepth(depth).options().requestDepth(), depth);
        near.connect(far);
        assertConnectionWorks();
    }

    @Test
    public void waitingSuppressedSendsFillTheQueue() {
        near.useDepth(DEPTH);
        near.connect(far);
        for (int cookie = 0; cookie < DEPTH; cookie++) {
            near.endpoint().postSend(near.memory(), 0, 8, cookie, SUPPRESS);
        }
        assertFalse(near.endpoint().tryPostSend(near.memory(), 0, 8, 9, SUPPRESS));
        near.endpoint().disconnect();
        Events.assertFlushed(near.awaitEnd(DISCONNECTED), SEND, 0, 1, 2, 3);
    }

    @Test(dataProvider = "transfers")
    public void suppressedRequestsNeverUseUpTheQueue(Transfer transfer) {
        require(transfer);
        int count = 25 * DEPTH;
        near.useDepth(DEPTH);
        far.useDepth(count + 1);
        near.connect(far);
        LongStream.rangeClosed(0, count).forEach(cookie -> transfer.prepareTarget(far, 0, 8, cookie));
        SegmentList segments = new SegmentList().add(near.memory(), 0, 8);
        RequestBatch batch = near.endpoint().createBatch();
        for (int cookie = 0; cookie <= count; cookie++) {
            transfer.add(batch, segments, far.memory().remote(), 0, cookie, cookie < count ? SUPPRESS : DEFAULT);
            until("request " + cookie + " finds room, with no poll", () -> batch.post() == 1);
        }
        near.expectSuccess(transfer.operation(), count, 8);
        LongStream.rangeClosed(0, count).forEach(cookie -> transfer.expectAtTarget(far, cookie, 8));
        near.endpoint().disconnect();
        near.expectEnd(DISCONNECTED);
    }

    @Test
    public void answeredSuppressedSendsLeaveRoom() {
        near.connect(far);
        for (int round = 0; round < 100; round++) {
            for (TestEndpoint sender : List.of(near, far)) {
                TestEndpoint receiver = sender.equals(near) ? far : near;
                receiver.receive(8, round);
                sender.endpoint().postSend(sender.memory(), 8, 8, -1, SUPPRESS);
                receiver.expectSuccess(RECEIVE, round, 8);
            }
        }
    }

    @Test
    public void batchCarriesOutEachKindOfRequestInOrder() {
        require(Transfer.READ);
        require(Transfer.WRITE_WITH_IMMEDIATE);
        near.connect(far);
        LocalMemoryRegion memory = near.memory();
        RemoteRegion remote = far.memory().remote();
        Contents.write(memory, 0, 500, 1);
        far.receive(100, 1);
        far.endpoint().postReceive(far.memory(), 100, 100, 2);
        far.receive(0, 3);
        SegmentList reused = new SegmentList();
        RequestBatch batch = near.endpoint()
                .createBatch()
                .send(memory, 0, 100, 1, DEFAULT)
                .send(reused.add(memory, 100, 40).add(memory, 140, 60), 2, SUPPRESS)
                .rdmaWrite(memory, 200, 100, remote, 200, 3, DEFAULT)
                .rdmaWrite(reused.clear().add(memory, 300, 100), remote, 300, 4, DEFAULT)
                .rdmaWriteWithImmediate(reused.clear().add(memory, 400, 100), remote, 400, 42, 5, DEFAULT)
                .rdmaRead(memory, 1000, 200, remote, 0, 6, DEFAULT)
                .rdmaRead(reused.clear().add(memory, 1200, 1).add(memory, 1201, 299), remote, 200, 7, FENCE);
        reused.clear();
        assertEquals(batch.size(), 7);
        Marker.assertComesFirst(far, near);
        assertEquals(batch.post(), 7);
        assertEquals(batch.size(), 0);
        near.expectSuccess(SEND, 1, 100);
        near.expectSuccess(RDMA_WRITE, 3, 100);
        near.expectSuccess(RDMA_WRITE, 4, 100);
        near.expectSuccess(RDMA_WRITE_WITH_IMMEDIATE, 5, 100);
        near.expectSuccess(RDMA_READ, 6, 200);
        near.expectSuccess(RDMA_READ, 7, 300);
        far.expectSuccess(RECEIVE, 1, 100);
        far.expectSuccess(RECEIVE, 2, 100);
        assertEquals(far.expectSuccess(RECEIVE_IMMEDIATE, 3, 100).immediateData(), 42);
        Contents.assertHoldsOnly(far.memory(), 0, 500, 1);
        Contents.assertHolds(memory, 1000, 500, 1);
    }

    @Test
    public void batchKeepsWhatTheQueueHasNoRoomFor() {
        near.useDepth(DEPTH);
        near.connect(far);
        int count = 10 * DEPTH + 1;
        RequestBatch batch = batchOfWrites(count);
        for (int done = 0; done < count; ) {
            int expected = Math.min(DEPTH, count - done);
            assertEquals(batch.post(), expected);
            assertEquals(batch.post(), 0);
            assertEquals(batch.size(), count - done - expected);
            for (int i = 0; i < expected; i++) {
                near.expectSuccess(RDMA_WRITE, done++, 8);
            }
        }
    }

    @Test
    public void clearedBatchPostsNothing() {
        near.connect(far);
        RequestBatch batch = batchOfWrites(3);
        batch.clear();
        assertEquals(batch.size(), 0);
        assertEquals(batch.post(), 0);
        assertConnectionWorks();
    }

    @Test
    public void batchFollowsTheStateOfItsEndpoint() {
        near.connect(far);
        RequestBatch batch = batchOfWrites(2);
        near.endpoint().disconnect();
        near.expectEnd(DISCONNECTED);
        assertEquals(batch.post(), 2);
        Events.assertFlushed(Events.drain(near.events()), RDMA_WRITE, 0, 1);
        batch.send(near.memory(), 0, 8, 1, DEFAULT);
        near.endpoint().close();
        assertRefused(INVALID_HANDLE, batch::post, "closed");
        near.useDepth(DEPTH);
        assertRefused(INVALID_STATE, () -> batchOfWrites(1).post(), EndpointState.UNCONNECTED);
    }

    @Test
    public void refusedPostLeavesTheOutstandingOnesTheirPlaces() {
        near.useDepth(2);
        near.connect(far);
        near.send(8, 1);
        assertRefused(INVALID_PARAMETER, () -> near.send(TestEndpoint.MEMORY + 1, 0));
        near.send(8, 2);
        assertRefused(INSUFFICIENT_RESOURCES, () -> near.send(8, 0));
        assertRefused(INSUFFICIENT_RESOURCES, () -> near.send(8, 0));

        for (int cookie = 1; cookie <= 2; cookie++) {
            far.receive(8, 0);
            near.expectSuccess(SEND, cookie, 8);
        }
    }

    private RequestBatch batchOfWrites(int count) {
        RequestBatch batch = near.endpoint().createBatch();
        for (int cookie = 0; cookie < count; cookie++) {
            batch.rdmaWrite(near.memory(), 0, 8, far.memory().remote(), 0, cookie, DEFAULT);
        }
        return batch;
    }
}
