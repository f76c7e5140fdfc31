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
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Cards;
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
        Endpoint endpoint = Datagrams.use(local, options -> options.requestDepth(depth));
        Datagrams.use(remote, options -> options.receiveDepth(COUNT));
        AddressHandle peer = Datagrams.handle(local, remote);
        LongStream.range(0, COUNT).forEach(cookie -> remote.receive(DATAGRAM_HEADER_BYTES + COUNT, cookie));
        postAll(cookie -> endpoint.tryPostSendTo(peer, local.memory(), 0, cookie, cookie, SUPPRESS));
        LongStream.range(0, COUNT)
                .forEach(cookie -> remote.expectSuccess(RECEIVE, cookie, DATAGRAM_HEADER_BYTES + cookie));
        Events.assertEmpty(local.events());
    }

    @Test(dataProvider = "depths")
    public void suppressedAtomicOperationsNeverUseUpTheQueue(int depth) {
        Capabilities.require(local, ATOMICS);
        Endpoint endpoint = local.useDepth(depth);
        local.connect(remote);
        LocalMemoryRegion word = remote.zone().allocate(8, LOCAL_WRITE, REMOTE_ATOMIC);
        postAll(cookie -> cookie % 2 == 0
                ? endpoint.tryPostFetchAndAdd(local.memory(), 0, word.remote(), 0, 1, cookie, SUPPRESS)
                : endpoint.tryPostCompareAndSwap(
                        local.memory(), 0, word.remote(), 0, cookie, cookie + 1, cookie, SUPPRESS));
        endpoint.disconnectGracefully(TIMEOUT);
        local.expectEnd(DISCONNECTED);
        assertEquals(word.getLongAcquire(0), COUNT);
        assertEquals(endpoint.counters().get(Counter.ATOMICS), COUNT);
    }

    @Test
    public void suppressedBindsAndUnbindsNeverUseUpTheQueue() {
        Capabilities.require(local, MEMORY_WINDOWS);
        MemoryWindow window = local.zone().createMemoryWindow();
        for (int depth : new int[] {2, 3, 8}) {
            Endpoint endpoint = local.useDepth(depth);
            remote.useDepth(1);
            local.connect(remote);
            postAll(cookie -> cookie % 4 == 3
                    ? endpoint.tryPostUnbind(window, cookie, SUPPRESS)
                    : endpoint.tryPostBind(window, local.memory(), 0, 8, Set.of(REMOTE_READ), cookie, SUPPRESS));
            endpoint.disconnectGracefully(TIMEOUT);
            local.expectEnd(DISCONNECTED);
            remote.expectEnd(DISCONNECTED);
            assertEquals(endpoint.counters().get(Counter.BINDS), COUNT);
        }
    }

    @Test
    public void suppressedSendWithInvalidateHasAnEventOnlyAtThePeer() {
        Capabilities.require(local, MEMORY_WINDOWS);
        local.useDepth(1);
        local.connect(remote);
        MemoryWindow window = remote.zone().createMemoryWindow();
        for (int cookie = 0; cookie < 5; cookie++) {
            remote.endpoint().postBind(window, remote.memory(), 0, 8, Set.of(REMOTE_READ), cookie, DEFAULT);
            remote.expectSuccess(BIND, cookie, 0);
            remote.receive(0, cookie);
            until(
                    "it finds room",
                    () -> local.endpoint().tryPostSendWithInvalidate(new SegmentList(), window.remote(), 1, SUPPRESS));
            remote.expectSuccess(RECEIVE_INVALIDATE, cookie, 0);
        }
        local.endpoint().disconnectGracefully(TIMEOUT);
        local.expectEnd(DISCONNECTED);
    }

    @Test
    public void onlyTheSuppressedRequestThatFailsAndThoseBehindItHaveEvents() {
        require(Capability.ACKNOWLEDGED_COMPLETIONS);
        local.connect(remote);
        RemoteRegion target = remote.memory().remote();
        RemoteRegion wrong = RemoteRegion.of(target.address(), 8, target.key() ^ 0x55);
        RequestBatch batch = local.endpoint().createBatch();
        for (int cookie = 0; cookie < 4; cookie++) {
            batch.rdmaWrite(local.memory(), 0, 8, cookie == 2 ? wrong : target, 0, cookie, SUPPRESS);
        }
        assertEquals(batch.post(), 4);
        int blamed = Cards.flushesFromOldest(attributes()) ? 0 : 2;
        local.expectFailure(RDMA_WRITE, blamed, REMOTE_ACCESS);
        for (int cookie = blamed + 1; cookie < 4; cookie++) {
            local.expectFailure(RDMA_WRITE, cookie, FLUSHED);
        }
        local.expectEnd(BROKEN);
    }

    @Test
    public void fencedSendForwardsWhatASuppressedAtomicOperationFetched() {
        Capabilities.require(local, ATOMICS);
        local.connect(remote);
        LocalMemoryRegion word = remote.zone().allocate(8, LOCAL_WRITE, REMOTE_ATOMIC);
        RequestBatch batch = local.endpoint().createBatch();
        for (int round = 0; round < 10; round++) {
            remote.receive(8, round);
            batch.fetchAndAdd(local.memory(), 0, word.remote(), 0, 3, -1, SUPPRESS)
                    .send(local.memory(), 0, 8, round, FENCE)
                    .post();
            remote.expectSuccess(RECEIVE, round, 8);
            local.expectSuccess(SEND, round, 8);
            assertEquals(remote.memory().getLong(0), 3L * round);
        }
    }

    private static void postAll(LongPredicate tryPost) {
        LongStream.range(0, COUNT)
                .forEach(
                        cookie -> until("request " + cookie + " finds room, with no poll", () -> tryPost.test(cookie)));
    }
}
