package org.jdapl.tests.conformance.transfer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.conformance.TransferMatrix;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Every transfer, on every kind of memory, at the sizes where a device may change its method. */
public final class SizeTest extends PeerCase {
    private static final long[] BOUNDARIES = {8, 16, 32, 48, 56, 64, 256, 1024, 4096, 32 << 10, 256 << 10, MIB, 4 * MIB
    };

    @Factory(dataProvider = "placements")
    public SizeTest(String entry, Placement placement) {
        super(entry, placement);
    }

    @DataProvider
    public static Object[][] transfersOnMemory() {
        List<Object[]> cases = new ArrayList<>();
        for (Transfer transfer : Transfer.values()) {
            for (MemoryKind kind : MemoryKind.values()) {
                cases.add(new Object[] {transfer, kind, kind});
            }
            cases.add(new Object[] {transfer, MemoryKind.MAPPED, MemoryKind.ALLOCATED});
        }
        return cases.toArray(Object[][]::new);
    }

    @Test(dataProvider = "transfersOnMemory")
    public void everySizeArrivesIntact(Transfer transfer, MemoryKind localKind, MemoryKind peerKind) {
        require(transfer);
        LongStream aroundBoundaries =
                Arrays.stream(BOUNDARIES).flatMap(size -> LongStream.of(size - 1, size, size + 1));
        LongStream inlineLimits = LongStream.rangeClosed(86, 130);
        long[] sizes = Stream.of(LongStream.of(0, 1, 2, 3, 4), inlineLimits, aroundBoundaries)
                .flatMapToLong(part -> part)
                .filter(size -> size < largeSize() / 2)
                .toArray();
        connectWithDepth(sizes.length);
        TransferMatrix matrix = new TransferMatrix(this, localKind, peerKind, sizes);
        matrix.pass(transfer, 1);
        matrix.pass(transfer, sizes.length);
    }

    /** A device may treat the first access to a region in another way than later ones. */
    @Test(dataProvider = "transfers")
    public void firstAndLaterAccessesToARegionAgree(Transfer transfer) {
        require(transfer);
        local.connect(peer);
        for (long size : new long[] {0, 1, 100, 40_000, largeSize() / 3}) {
            TransferMatrix matrix = new TransferMatrix(this, MemoryKind.ALLOCATED, MemoryKind.ALLOCATED, size);
            matrix.pass(transfer, 1);
            matrix.pass(transfer, 1);
        }
    }

    @Test(dataProvider = "transfers", groups = Groups.SMOKE)
    public void longRunOfMixedSizesKeepsItsOrder(Transfer transfer) {
        require(transfer);
        Random random = new Random(7);
        // The count is more than the 256 slots of a scif0 ring, twice over.
        long[] sizes = LongStream.range(0, 600)
                .map(i -> random.nextInt(i % 50 == 0 ? (int) (largeSize() / 32) : 300))
                .toArray();
        connectWithDepth(sizes.length);
        new TransferMatrix(this, MemoryKind.ALLOCATED, MemoryKind.ALLOCATED, sizes).pass(transfer, sizes.length);
    }
}
