package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.Capability.ATOMICS;
import static org.jdapl.dat.Capability.MEMORY_WINDOWS;
import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.FENCE;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.CompletionStatus.REMOTE_ACCESS;
import static org.jdapl.dat.Endpoint.DATAGRAM_HEADER_BYTES;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.Operation.BIND;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.RECEIVE_INVALIDATE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_ATOMIC;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Suppressed requests of every kind, and fences behind atomic operations. {@link QueueTest} has the plain transfers. */
@Test(groups = Groups.SMOKE)
public final class SuppressTest extends OneProcessCase {
    private static final int COUNT = 50;

    @Factory(dataProvider = "entries")
    public SuppressTest(String entry) {
        super(entry);
    }

    @DataProvider
    public static Object[] depths() {
        return new Object[] {1, 5};
    }

    @Test(dataProvider = "depths")
    public void suppressedDatagramsNeverUseUpTheQueue(int depth) {
        Endpoint endpoint = Datagrams.use(near, options -> options.requestDepth(depth));
        Datagrams.use(far, options -> options.receiveDepth(COUNT));
        AddressHandle peer = Datagrams.handle(near, far);
        LongStream.range(0, COUNT).forEach(cookie -> far.receive(DATAGRAM_HEADER_BYTES + COUNT, cookie));
        postAll(cookie -> endpoint.tryPostSendTo(peer, near.memory(), 0, cookie, cookie, SUPPRESS));
        LongStream.range(0, COUNT)
                .forEach(cookie -> far.expectSuccess(RECEIVE, cookie, DATAGRAM_HEADER_BYTES + cookie));
        Events.assertEmpty(near.events());
    }

    @Test(dataProvider = "depths")
    public void suppressedAtomicOperationsNeverUseUpTheQueue(int depth) {
        Capabilities.require(near, ATOMICS);
        Endpoint endpoint = near.useDepth(depth);
        near.connect(far);
        LocalMemoryRegion word = far.zone().allocate(8, LOCAL_WRITE, REMOTE_ATOMIC);
        postAll(cookie -> cookie % 2 == 0
                ? endpoint.tryPostFetchAndAdd(near.memory(), 0, word.remote(), 0, 1, cookie, SUPPRESS)
                : endpoint.tryPostCompareAndSwap(
                        near.memory(), 0, word.remote(), 0, cookie, cookie + 1, cookie, SUPPRESS));
        endpoint.disconnectGracefully(PATIENCE);
        near.expectEnd(DISCONNECTED);
        assertEquals(word.getLongAcquire(0), COUNT);
        assertEquals(endpoint.counters().get(Counter.ATOMICS), COUNT);
    }

    @Test
    public void suppressedBindsAndUnbindsNeverUseUpTheQueue() {
        Capabilities.require(near, MEMORY_WINDOWS);
        MemoryWindow window = near.zone().createMemoryWindow();
        for (int depth : new int[] {2, 3, 8}) {
            Endpoint endpoint = near.useDepth(depth);
            far.useDepth(1);
            near.connect(far);
            postAll(cookie -> cookie % 4 == 3
                    ? endpoint.tryPostUnbind(window, cookie, SUPPRESS)
                    : endpoint.tryPostBind(window, near.memory(), 0, 8, Set.of(REMOTE_READ), cookie, SUPPRESS));
            endpoint.disconnectGracefully(PATIENCE);
            near.expectEnd(DISCONNECTED);
            far.expectEnd(DISCONNECTED);
            assertEquals(endpoint.counters().get(Counter.BINDS), COUNT);
        }
    }

    @Test
    public void suppressedSendWithInvalidateHasAnEventOnlyAtThePeer() {
        Capabilities.require(near, MEMORY_WINDOWS);
        near.useDepth(1);
        near.connect(far);
        MemoryWindow window = far.zone().createMemoryWindow();
        for (int cookie = 0; cookie < 5; cookie++) {
            far.endpoint().postBind(window, far.memory(), 0, 8, Set.of(REMOTE_READ), cookie, DEFAULT);
            far.expectSuccess(BIND, cookie, 0);
            far.receive(0, cookie);
            until(
                    "it finds room",
                    () -> near.endpoint().tryPostSendWithInvalidate(new SegmentList(), window.remote(), 1, SUPPRESS));
            far.expectSuccess(RECEIVE_INVALIDATE, cookie, 0);
        }
        near.endpoint().disconnectGracefully(PATIENCE);
        near.expectEnd(DISCONNECTED);
    }

    @Test
    public void onlyTheSuppressedRequestThatFailsAndThoseBehindItHaveEvents() {
        near.connect(far);
        RemoteRegion remote = far.memory().remote();
        RemoteRegion wrong = RemoteRegion.of(remote.address(), 8, remote.key() ^ 0x55);
        RequestBatch batch = near.endpoint().createBatch();
        for (int cookie = 0; cookie < 4; cookie++) {
            batch.rdmaWrite(near.memory(), 0, 8, cookie == 2 ? wrong : remote, 0, cookie, SUPPRESS);
        }
        assertEquals(batch.post(), 4);
        near.expectFailure(RDMA_WRITE, 2, REMOTE_ACCESS);
        near.expectFailure(RDMA_WRITE, 3, FLUSHED);
        near.expectEnd(BROKEN);
    }

    @Test
    public void fencedSendForwardsWhatASuppressedAtomicOperationFetched() {
        Capabilities.require(near, ATOMICS);
        near.connect(far);
        LocalMemoryRegion word = far.zone().allocate(8, LOCAL_WRITE, REMOTE_ATOMIC);
        RequestBatch batch = near.endpoint().createBatch();
        for (int round = 0; round < 10; round++) {
            far.receive(8, round);
            batch.fetchAndAdd(near.memory(), 0, word.remote(), 0, 3, -1, SUPPRESS)
                    .send(near.memory(), 0, 8, round, FENCE)
                    .post();
            far.expectSuccess(RECEIVE, round, 8);
            near.expectSuccess(SEND, round, 8);
            assertEquals(far.memory().getLong(0), 3L * round);
        }
    }

    private static void postAll(LongPredicate tryPost) {
        LongStream.range(0, COUNT)
                .forEach(
                        cookie -> until("request " + cookie + " finds room, with no poll", () -> tryPost.test(cookie)));
    }
}
