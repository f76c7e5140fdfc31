package org.jdapl.tests.support;

import static org.testng.Assert.assertEquals;

import java.util.List;
import java.util.Locale;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.SegmentList;

/** Checks between adapters of the four localities. */
public final class Localities {
    private static final List<String> ALL = List.of("HST", "MSS", "MXS", "MFO");

    /** A transfer of this size takes more than two bounce buffers. */
    private static final int SIZE = 300_000;

    private Localities() {}

    public static Object[][] pairs() {
        return ALL.stream()
                .flatMap(active -> ALL.stream().map(passive -> new Object[] {active, passive}))
                .toArray(Object[][]::new);
    }

    /** Returns the name of the entry that has a locality, and is otherwise like a direct one. */
    public static String entry(String direct, String locality) {
        return locality.equals("HST") ? direct : direct + "-" + locality.toLowerCase(Locale.ROOT);
    }

    public static void assertHas(InterfaceAdapter adapter, String locality) {
        assertEquals(adapter.attributes().named().get("JDAPL_LOCALITY"), locality);
        assertEquals(adapter.address().toBytes()[25], ALL.indexOf(locality) + 1, "the locality in the address");
    }

    /** Connects two sides, moves checked data in every way and both directions, and disconnects. */
    public static void assertMoveData(TestEndpoint active, TestEndpoint passive) {
        ConnectionRequest request = active.requestAt(passive.servicePoint());
        assertEquals(request.remoteAddress(), active.adapter().address());
        request.accept(passive.endpoint());
        passive.expect(EventType.ESTABLISHED);
        active.expect(EventType.ESTABLISHED);
        for (MemoryKind kind : List.of(MemoryKind.ALLOCATED, MemoryKind.REGISTERED)) {
            assertTransfers(active, passive, kind);
            assertTransfers(passive, active, kind);
        }
        active.endpoint().disconnect();
        active.expectEnd(EventType.DISCONNECTED);
        passive.expectEnd(EventType.DISCONNECTED);
        Datagrams.assertArrives(active, Datagrams.pair(active, passive), passive, 500);
    }

    private static void assertTransfers(TestEndpoint from, TestEndpoint to, MemoryKind kind) {
        LocalMemoryRegion source = from.useMemory(kind, SIZE);
        LocalMemoryRegion target = to.zone().allocate(SIZE, Privilege.values());
        Endpoint endpoint = from.endpoint();
        to.useMemory(kind, SIZE);
        Contents.write(source, 0, SIZE, 1);
        to.receive(SIZE, 1);
        from.send(SIZE, 2);
        from.expectSuccess(Operation.SEND, 2, SIZE);
        to.expectSuccess(Operation.RECEIVE, 1, SIZE);
        Contents.assertHolds(to.memory(), 0, SIZE, 1);

        Contents.write(source, 0, SIZE, 2);
        to.receive(0, 3);
        endpoint.postRdmaWrite(source, 8, SIZE - 8, target.remote(), 8, 4, CompletionFlags.SUPPRESS);
        endpoint.postRdmaWriteWithImmediate(
                new SegmentList().add(source, 0, 8), target.remote(), 0, 77, 5, CompletionFlags.DEFAULT);
        from.expectSuccess(Operation.RDMA_WRITE_WITH_IMMEDIATE, 5, 8);
        assertEquals(to.expectSuccess(Operation.RECEIVE_IMMEDIATE, 3, 8).immediateData(), 77);
        Contents.assertHolds(target, 0, SIZE, 2);

        Contents.write(target, 0, SIZE, 3);
        endpoint.postRdmaRead(source, 0, SIZE, target.remote(), 0, 6);
        from.expectSuccess(Operation.RDMA_READ, 6, SIZE);
        Contents.assertHolds(source, 0, SIZE, 3);

        target.putLongRelease(0, 40);
        endpoint.postFetchAndAdd(source, 0, target.remote(), 0, 2, 7);
        endpoint.postCompareAndSwap(source, 8, target.remote(), 0, 42, -1, 8);
        from.expectSuccess(Operation.FETCH_AND_ADD, 7, 8);
        from.expectSuccess(Operation.COMPARE_AND_SWAP, 8, 8);
        assertEquals(List.of(source.getLong(0), source.getLong(8), target.getLongAcquire(0)), List.of(40L, 42L, -1L));
    }
}
