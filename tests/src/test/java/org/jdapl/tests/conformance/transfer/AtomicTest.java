package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.FENCE;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.Operation.COMPARE_AND_SWAP;
import static org.jdapl.dat.Operation.FETCH_AND_ADD;
import static org.jdapl.tests.support.Refusals.assertRefused;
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
        RemoteRegion remote = offerWord(kind, Privilege.REMOTE_ATOMIC);
        near.connect(peer);
        long value = START;
        // Often enough for scif0 to go from the owner's help to its own access.
        for (int round = 0; round < 20; round++) {
            near.endpoint().postFetchAndAdd(near.memory(), 3, remote, WORD, -5, 1);
            assertFetched(FETCH_AND_ADD, value);
            value -= 5;
            near.endpoint().postCompareAndSwap(near.memory(), 3, remote, WORD, value + 1, 0, 1);
            assertFetched(COMPARE_AND_SWAP, value);
            near.endpoint().postCompareAndSwap(near.memory(), 3, remote, WORD, value, ~value, 1);
            assertFetched(COMPARE_AND_SWAP, value);
            value = ~value;
        }
        assertWordIs(value);
        Contents.assertBlank(near.memory(), 11, 64);
    }

    @Test(dataProvider = "memoryKinds")
    public void additionsOfTwoConnectionsNeverSeeTheSameValue(MemoryKind kind) {
        int each = 100;
        RemoteRegion remote = offerWord(kind, Privilege.REMOTE_ATOMIC);
        List<TestEndpoint> adders = List.of(near.sibling(), near.sibling());
        for (TestEndpoint adder : adders) {
            peer.run(side -> side.useDepth(1));
            adder.useDepth(each);
            adder.connect(peer);
        }
        List<Background<Void>> runs = adders.stream()
                .map(adder -> Background.run(() -> {
                    for (int i = 0; i < each; i++) {
                        adder.endpoint()
                                .postFetchAndAdd(
                                        adder.memory(), 8L * i, remote, WORD, 1, i, i + 1 < each ? SUPPRESS : DEFAULT);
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
        RemoteRegion remote = offerWord(MemoryKind.ALLOCATED, Privilege.REMOTE_ATOMIC);
        near.connect(peer);
        peer.run(side -> side.endpoint().postReceive(side.memory(), 0, 8, 9));
        RequestBatch batch = near.endpoint()
                .createBatch()
                .fetchAndAdd(near.memory(), 0, remote, WORD, 1, 1, SUPPRESS)
                .compareAndSwap(near.memory(), 8, remote, WORD, START + 1, 77, 2, SUPPRESS)
                .send(near.memory(), 8, 8, 3, FENCE);
        assertEquals(batch.post(), 3);
        near.expectSuccess(Operation.SEND, 3, 8);
        peer.run(side -> {
            side.expectSuccess(Operation.RECEIVE, 9, 8);
            assertEquals(side.memory().getLong(0), START + 1);
            assertEquals(side.memory().getLong(WORD), 77);
        });
    }

    @Test(dataProvider = "memoryKinds")
    public void writePrivilegeIsNotEnough(MemoryKind kind) {
        RemoteRegion remote = offerWord(kind, Privilege.REMOTE_READ);
        near.connect(peer);
        for (int round = 0; round < 5; round++) {
            near.endpoint().postRdmaRead(near.memory(), 3, 8, remote, WORD, 1);
            assertFetched(Operation.RDMA_READ, START);
        }
        near.endpoint().postFetchAndAdd(near.memory(), 0, remote, WORD, 1, 2);
        near.expectFailure(FETCH_AND_ADD, 2, CompletionStatus.REMOTE_ACCESS);
        near.expectEnd(EventType.BROKEN);
        assertWordIs(START);
    }

    @Test
    public void badArgumentsAreRefusedAndChangeNothing() {
        RemoteRegion remote = offerWord(MemoryKind.ALLOCATED, Privilege.REMOTE_ATOMIC);
        near.connect(peer);
        Endpoint endpoint = near.endpoint();
        LocalMemoryRegion memory = near.memory();
        assertRefused(
                ReturnType.INVALID_PARAMETER,
                () -> endpoint.postFetchAndAdd(memory, 0, remote, WORD + 4, 1, 1),
                "aligned");
        assertRefused(
                ReturnType.INVALID_PARAMETER,
                () -> endpoint.postFetchAndAdd(memory, memory.length() - 7, remote, WORD, 1, 1),
                "outside");
        assertRefused(
                ReturnType.LENGTH_ERROR,
                () -> endpoint.postCompareAndSwap(memory, 0, remote, remote.length(), 0, 1, 1),
                "outside");
        assertRefused(
                ReturnType.PRIVILEGES_VIOLATION,
                () -> endpoint.postFetchAndAdd(near.zone().allocate(8), 0, remote, WORD, 1, 1),
                "LOCAL_WRITE");
        assertRefused(
                ReturnType.PRIVILEGES_VIOLATION,
                () -> near.zone().register(ByteBuffer.allocateDirect(8).asReadOnlyBuffer(), Privilege.REMOTE_ATOMIC),
                "read-only");
        endpoint.postFetchAndAdd(memory, 3, remote, WORD, 1, 1);
        assertFetched(FETCH_AND_ADD, START);
    }

    @Test
    public void endpointThatMayNotReadMayNotFetch() {
        RemoteRegion remote = offerWord(MemoryKind.ALLOCATED, Privilege.REMOTE_ATOMIC);
        Endpoint endpoint = near.useEndpoint(options -> options.rdmaReadsOut(0));
        near.connect(peer);
        assertRefused(
                ReturnType.INVALID_STATE,
                () -> endpoint.postFetchAndAdd(near.memory(), 0, remote, WORD, 1, 1),
                "rdmaReadsOut");
    }

    /** A region that peers may read can be written too, so that only the atomic privilege is missing. */
    private RemoteRegion offerWord(MemoryKind kind, Privilege privilege) {
        require(Capability.ATOMICS);
        requireAsTarget(kind);
        Privilege other = privilege == Privilege.REMOTE_READ ? Privilege.REMOTE_WRITE : Privilege.LOCAL_WRITE;
        peer.run(side ->
                side.useMemory(kind.create(side.zone(), 64, privilege, other)).putLong(WORD, START));
        return peer.memory();
    }

    private void assertFetched(Operation operation, long expected) {
        near.expectSuccess(operation, 1, 8);
        assertEquals(near.memory().getLong(3), expected);
    }

    private void assertWordIs(long expected) {
        peer.run(side -> {
            assertEquals(side.memory().getLongAcquire(WORD), expected);
            Contents.assertBlank(side.memory(), 0, WORD);
            Contents.assertBlank(side.memory(), WORD + 8, 40);
        });
    }
}
