package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.FENCE;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.Operation.COMPARE_AND_SWAP;
import static org.jdapl.dat.Operation.FETCH_AND_ADD;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.ReturnType;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Fetch-and-add and compare-and-swap. */
public final class AtomicTest extends PeerCase {
    private static final long WORD = 16;
    private static final long START = 0x0102_0304_0506_0708L;

    @Factory(dataProvider = "placements")
    public AtomicTest(String entry, Placement placement) {
        super(entry, placement);
    }

    @Test(dataProvider = "memoryKinds", groups = Groups.SMOKE)
    public void eachReturnsTheOldValueAndChangesOnlyItsWord(MemoryKind kind) {
        RemoteRegion target = offerWord(kind, Privilege.REMOTE_ATOMIC);
        local.connect(peer);
        long value = START;
        // This is often enough for scif0 to switch from asking the region's owner to accessing the word directly.
        for (int round = 0; round < 20; round++) {
            local.endpoint().postFetchAndAdd(local.memory(), 3, target, WORD, -5, 1);
            assertFetched(FETCH_AND_ADD, value);
            value -= 5;
            local.endpoint().postCompareAndSwap(local.memory(), 3, target, WORD, value + 1, 0, 1);
            assertFetched(COMPARE_AND_SWAP, value);
            local.endpoint().postCompareAndSwap(local.memory(), 3, target, WORD, value, ~value, 1);
            assertFetched(COMPARE_AND_SWAP, value);
            value = ~value;
        }
        assertWordIs(value);
        Contents.assertBlank(local.memory(), 11, 64);
    }

    @Test(dataProvider = "memoryKinds")
    public void additionsOfTwoConnectionsNeverSeeTheSameValue(MemoryKind kind) {
        int each = 100;
        RemoteRegion target = offerWord(kind, Privilege.REMOTE_ATOMIC);
        List<TestEndpoint> adders = List.of(local.sibling(), local.sibling());
        for (TestEndpoint adder : adders) {
            peer.run(remote -> remote.useDepth(1));
            adder.useDepth(each);
            adder.connect(peer);
        }
        List<Background<Void>> runs = adders.stream()
                .map(adder -> Background.run(() -> {
                    for (int i = 0; i < each; i++) {
                        adder.endpoint()
                                .postFetchAndAdd(
                                        adder.memory(), 8L * i, target, WORD, 1, i, i + 1 < each ? SUPPRESS : DEFAULT);
                    }
                    adder.expectSuccess(FETCH_AND_ADD, each - 1, 8);
                }))
                .toList();
        runs.forEach(Background::result);
        long[] seen = adders.stream()
                .flatMapToLong(adder ->
                        LongStream.range(0, each).map(i -> adder.memory().getLong(8 * i)))
                .sorted()
                .toArray();
        assertEquals(seen, LongStream.range(START, START + 2L * each).toArray());
        assertWordIs(START + 2L * each);
    }

    @Test(groups = Groups.SMOKE)
    public void batchKeepsItsOrderAndAFenceWaitsForTheResult() {
        RemoteRegion target = offerWord(MemoryKind.ALLOCATED, Privilege.REMOTE_ATOMIC);
        local.connect(peer);
        peer.run(remote -> remote.endpoint().postReceive(remote.memory(), 0, 8, 9));
        RequestBatch batch = local.endpoint()
                .createBatch()
                .fetchAndAdd(local.memory(), 0, target, WORD, 1, 1, SUPPRESS)
                .compareAndSwap(local.memory(), 8, target, WORD, START + 1, 77, 2, SUPPRESS)
                .send(local.memory(), 8, 8, 3, FENCE);
        assertEquals(batch.post(), 3);
        local.expectSuccess(Operation.SEND, 3, 8);
        peer.run(remote -> {
            remote.expectSuccess(Operation.RECEIVE, 9, 8);
            assertEquals(remote.memory().getLong(0), START + 1);
            assertEquals(remote.memory().getLong(WORD), 77);
        });
    }

    @Test(dataProvider = "memoryKinds")
    public void writePrivilegeIsNotEnough(MemoryKind kind) {
        RemoteRegion target = offerWord(kind, Privilege.REMOTE_READ);
        local.connect(peer);
        for (int round = 0; round < 5; round++) {
            local.endpoint().postRdmaRead(local.memory(), 3, 8, target, WORD, 1);
            assertFetched(Operation.RDMA_READ, START);
        }
        local.endpoint().postFetchAndAdd(local.memory(), 0, target, WORD, 1, 2);
        local.expectFailure(FETCH_AND_ADD, 2, CompletionStatus.REMOTE_ACCESS);
        local.expectEnd(EventType.BROKEN);
        assertWordIs(START);
    }

    @Test
    public void badArgumentsAreRefusedAndChangeNothing() {
        RemoteRegion target = offerWord(MemoryKind.ALLOCATED, Privilege.REMOTE_ATOMIC);
        local.connect(peer);
        Endpoint endpoint = local.endpoint();
        LocalMemoryRegion memory = local.memory();
        assertRefused(
                ReturnType.INVALID_PARAMETER,
                () -> endpoint.postFetchAndAdd(memory, 0, target, WORD + 4, 1, 1),
                "aligned");
        assertRefused(
                ReturnType.INVALID_PARAMETER,
                () -> endpoint.postFetchAndAdd(memory, memory.length() - 7, target, WORD, 1, 1),
                "outside");
        assertRefused(
                ReturnType.LENGTH_ERROR,
                () -> endpoint.postCompareAndSwap(memory, 0, target, target.length(), 0, 1, 1),
                "outside");
        assertRefused(
                ReturnType.PRIVILEGES_VIOLATION,
                () -> endpoint.postFetchAndAdd(local.zone().allocate(8), 0, target, WORD, 1, 1),
                "LOCAL_WRITE");
        assertRefused(
                ReturnType.PRIVILEGES_VIOLATION,
                () -> local.zone().register(ByteBuffer.allocateDirect(8).asReadOnlyBuffer(), Privilege.REMOTE_ATOMIC),
                "read-only");
        endpoint.postFetchAndAdd(memory, 3, target, WORD, 1, 1);
        assertFetched(FETCH_AND_ADD, START);
    }

    @Test
    public void endpointThatMayNotReadMayNotFetch() {
        RemoteRegion target = offerWord(MemoryKind.ALLOCATED, Privilege.REMOTE_ATOMIC);
        Endpoint endpoint = local.useEndpoint(options -> options.rdmaReadsOut(0));
        local.connect(peer);
        assertRefused(
                ReturnType.INVALID_STATE,
                () -> endpoint.postFetchAndAdd(local.memory(), 0, target, WORD, 1, 1),
                "rdmaReadsOut");
    }

    /** A region that peers may read can be written too, so that only the atomic privilege is missing. */
    private RemoteRegion offerWord(MemoryKind kind, Privilege privilege) {
        require(Capability.ATOMICS);
        requireAsTarget(kind);
        Privilege other = privilege == Privilege.REMOTE_READ ? Privilege.REMOTE_WRITE : Privilege.LOCAL_WRITE;
        peer.run(remote -> remote.useMemory(kind.create(remote.zone(), 64, privilege, other))
                .putLong(WORD, START));
        return peer.memory();
    }

    private void assertFetched(Operation operation, long expected) {
        local.expectSuccess(operation, 1, 8);
        assertEquals(local.memory().getLong(3), expected);
    }

    private void assertWordIs(long expected) {
        peer.run(remote -> {
            assertEquals(remote.memory().getLongAcquire(WORD), expected);
            Contents.assertBlank(remote.memory(), 0, WORD);
            Contents.assertBlank(remote.memory(), WORD + 8, 40);
        });
    }
}
