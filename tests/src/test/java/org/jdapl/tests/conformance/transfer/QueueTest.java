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
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.stream.LongStream;
import org.jdapl.dat.Capability;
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
        Endpoint endpoint = local.useDepth(DEPTH);
        LongStream.range(0, DEPTH).forEach(cookie -> local.receive(8, cookie));
        assertRefused(INSUFFICIENT_RESOURCES, () -> local.receive(8, 9), "receive", DEPTH);
        local.connect(remote);
        remote.send(8, 0);
        until("its event is queued", () -> local.events().size() == 1);
        assertFalse(endpoint.tryPostReceive(new SegmentList(), 9));
        local.expectSuccess(RECEIVE, 0, 8);
        assertTrue(endpoint.tryPostReceive(local.memory(), 0, 8, 4));
        assertFalse(endpoint.tryPostReceive(local.memory(), 0, 8, 9));
        endpoint.disconnect();
        Events.assertFlushed(local.awaitEnd(DISCONNECTED), RECEIVE, 1, 2, 3, 4);
    }

    @Test(dataProvider = "transfers")
    public void requestCountsUntilItsEventIsTaken(Transfer transfer) {
        require(transfer);
        local.useDepth(DEPTH);
        queueCompletions(DEPTH);
        RemoteRegion target = remote.memory().remote();
        transfer.prepareTarget(remote, 0, 8, DEPTH);
        assertFalse(local.endpoint().tryPostSend(local.memory(), 0, 8, 9, DEFAULT));
        assertRefused(
                INSUFFICIENT_RESOURCES,
                () -> transfer.post(local.endpoint(), local.memory(), 0, 8, target, 9),
                "request",
                DEPTH);
        local.expectSuccess(RDMA_WRITE, 0, 8);
        transfer.post(local.endpoint(), local.memory(), 0, 8, target, DEPTH);
        LongStream.range(1, DEPTH).forEach(cookie -> local.expectSuccess(RDMA_WRITE, cookie, 8));
        local.expectSuccess(transfer.operation(), DEPTH, 8);
    }

    @Test
    public void handlerCanReuseTheSlotOfItsEvent() {
        local.useDepth(1);
        queueCompletions(1);
        RemoteRegion target = remote.memory().remote();
        local.events().poll(event -> local.endpoint().postRdmaWrite(local.memory(), 0, 8, target, 0, 1), 1);
        local.expectSuccess(RDMA_WRITE, 1, 8);
    }

    @Test
    public void deepestQueuesCanBeCreated() {
        int depth = attributes().maxQueueDepth();
        assertEquals(local.useDepth(depth).options().requestDepth(), depth);
        local.connect(remote);
        assertConnectionWorks();
    }

    @Test
    public void waitingSuppressedSendsFillTheQueue() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.useDepth(DEPTH);
        local.connect(remote);
        for (int cookie = 0; cookie < DEPTH; cookie++) {
            local.endpoint().postSend(local.memory(), 0, 8, cookie, SUPPRESS);
        }
        assertFalse(local.endpoint().tryPostSend(local.memory(), 0, 8, 9, SUPPRESS));
        local.endpoint().disconnect();
        Events.assertFlushed(local.awaitEnd(DISCONNECTED), SEND, 0, 1, 2, 3);
    }

    @Test(dataProvider = "transfers")
    public void suppressedRequestsNeverUseUpTheQueue(Transfer transfer) {
        require(transfer);
        int count = 25 * DEPTH;
        local.useDepth(DEPTH);
        remote.useDepth(count + 1);
        local.connect(remote);
        LongStream.rangeClosed(0, count).forEach(cookie -> transfer.prepareTarget(remote, 0, 8, cookie));
        SegmentList segments = new SegmentList().add(local.memory(), 0, 8);
        RequestBatch batch = local.endpoint().createBatch();
        for (int cookie = 0; cookie <= count; cookie++) {
            transfer.add(batch, segments, remote.memory().remote(), 0, cookie, cookie < count ? SUPPRESS : DEFAULT);
            until("request " + cookie + " finds room, with no poll", () -> batch.post() == 1);
        }
        local.expectSuccess(transfer.operation(), count, 8);
        LongStream.rangeClosed(0, count).forEach(cookie -> transfer.expectAtTarget(remote, cookie, 8));
        local.endpoint().disconnect();
        local.expectEnd(DISCONNECTED);
    }

    @Test
    public void answeredSuppressedSendsLeaveRoom() {
        local.connect(remote);
        for (int round = 0; round < 100; round++) {
            for (TestEndpoint sender : List.of(local, remote)) {
                TestEndpoint receiver = sender.equals(local) ? remote : local;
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
        local.connect(remote);
        LocalMemoryRegion memory = local.memory();
        RemoteRegion target = remote.memory().remote();
        Contents.write(memory, 0, 500, 1);
        remote.receive(100, 1);
        remote.endpoint().postReceive(remote.memory(), 100, 100, 2);
        remote.receive(0, 3);
        SegmentList reused = new SegmentList();
        RequestBatch batch = local.endpoint()
                .createBatch()
                .send(memory, 0, 100, 1, DEFAULT)
                .send(reused.add(memory, 100, 40).add(memory, 140, 60), 2, SUPPRESS)
                .rdmaWrite(memory, 200, 100, target, 200, 3, DEFAULT)
                .rdmaWrite(reused.clear().add(memory, 300, 100), target, 300, 4, DEFAULT)
                .rdmaWriteWithImmediate(reused.clear().add(memory, 400, 100), target, 400, 42, 5, DEFAULT)
                .rdmaRead(memory, 1000, 200, target, 0, 6, DEFAULT)
                .rdmaRead(reused.clear().add(memory, 1200, 1).add(memory, 1201, 299), target, 200, 7, FENCE);
        reused.clear();
        assertEquals(batch.size(), 7);
        Marker.assertComesFirst(remote, local);
        assertEquals(batch.post(), 7);
        assertEquals(batch.size(), 0);
        local.expectSuccess(SEND, 1, 100);
        local.expectSuccess(RDMA_WRITE, 3, 100);
        local.expectSuccess(RDMA_WRITE, 4, 100);
        local.expectSuccess(RDMA_WRITE_WITH_IMMEDIATE, 5, 100);
        local.expectSuccess(RDMA_READ, 6, 200);
        local.expectSuccess(RDMA_READ, 7, 300);
        remote.expectSuccess(RECEIVE, 1, 100);
        remote.expectSuccess(RECEIVE, 2, 100);
        assertEquals(remote.expectSuccess(RECEIVE_IMMEDIATE, 3, 100).immediateData(), 42);
        Contents.assertHoldsOnly(remote.memory(), 0, 500, 1);
        Contents.assertHolds(memory, 1000, 500, 1);
    }

    @Test
    public void batchKeepsWhatTheQueueHasNoRoomFor() {
        local.useDepth(DEPTH);
        local.connect(remote);
        int count = 10 * DEPTH + 1;
        RequestBatch batch = batchOfWrites(count);
        for (int done = 0; done < count; ) {
            int expected = Math.min(DEPTH, count - done);
            assertEquals(batch.post(), expected);
            assertEquals(batch.post(), 0);
            assertEquals(batch.size(), count - done - expected);
            for (int i = 0; i < expected; i++) {
                local.expectSuccess(RDMA_WRITE, done++, 8);
            }
        }
    }

    @Test
    public void clearedBatchPostsNothing() {
        local.connect(remote);
        RequestBatch batch = batchOfWrites(3);
        batch.clear();
        assertEquals(batch.size(), 0);
        assertEquals(batch.post(), 0);
        assertConnectionWorks();
    }

    @Test
    public void batchFollowsTheStateOfItsEndpoint() {
        local.connect(remote);
        RequestBatch batch = batchOfWrites(2);
        local.endpoint().disconnect();
        local.expectEnd(DISCONNECTED);
        assertEquals(batch.post(), 2);
        Events.assertFlushed(Events.drain(local.events()), RDMA_WRITE, 0, 1);
        batch.send(local.memory(), 0, 8, 1, DEFAULT);
        local.endpoint().close();
        assertRefused(INVALID_HANDLE, batch::post, "closed");
        local.useDepth(DEPTH);
        assertRefused(INVALID_STATE, () -> batchOfWrites(1).post(), EndpointState.UNCONNECTED);
    }

    @Test
    public void refusedPostLeavesTheOutstandingOnesTheirPlaces() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.useDepth(2);
        local.connect(remote);
        local.send(8, 1);
        assertRefused(INVALID_PARAMETER, () -> local.send(TestEndpoint.MEMORY + 1, 0));
        local.send(8, 2);
        assertRefused(INSUFFICIENT_RESOURCES, () -> local.send(8, 0));
        assertRefused(INSUFFICIENT_RESOURCES, () -> local.send(8, 0));

        for (int cookie = 1; cookie <= 2; cookie++) {
            remote.receive(8, 0);
            local.expectSuccess(SEND, cookie, 8);
        }
    }

    private RequestBatch batchOfWrites(int count) {
        RequestBatch batch = local.endpoint().createBatch();
        for (int cookie = 0; cookie < count; cookie++) {
            batch.rdmaWrite(local.memory(), 0, 8, remote.memory().remote(), 0, cookie, DEFAULT);
        }
        return batch;
    }
}
