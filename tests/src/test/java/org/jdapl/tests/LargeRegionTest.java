package org.jdapl.tests;

import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.testng.Assert.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Regions of 5 GiB on scif0, with the default chunks. Only the pages around the boundaries are touched. */
public final class LargeRegionTest {
    private static final String ENTRY = "ofa-v2-scif0-m";
    private static final long GIB = 1L << 30;
    private static final long LENGTH = 5 * GIB;
    private static final int SPAN = 1 << 20;

    @DataProvider
    public static Object[] kinds() {
        return new Object[] {MemoryKind.ALLOCATED, MemoryKind.MAPPED};
    }

    @Test(dataProvider = "kinds")
    public void isWrittenAndReadBackAcrossItsBoundaries(MemoryKind kind) {
        try (TestEndpoint local = TestEndpoint.open(ENTRY);
                PeerProcess peer = PeerProcess.shared(ENTRY)) {
            LocalMemoryRegion source = kind.create(local.zone(), LENGTH, Privilege.LOCAL_WRITE);
            RemoteRegion target = RemoteRegion.unpack(peer.<byte[]>ask(testEndpoint -> {
                LocalMemoryRegion region = kind.create(testEndpoint.zone(), LENGTH, Privilege.values());
                testEndpoint.zone().setAttachment(region);
                return region.remote().pack();
            }));
            assertEquals(target.chunkCount() >= 3, kind == MemoryKind.MAPPED, target.toString());
            local.connect(peer);
            List<Long> sources = spansAroundBoundaries(source.remote());
            List<Long> targets = spansAroundBoundaries(target);
            for (int i = 0; i < Math.max(sources.size(), targets.size()); i++) {
                long from = sources.get(i % sources.size());
                long to = targets.get(i % targets.size());
                int seed = i;
                Contents.write(source, from, SPAN, seed);
                local.endpoint().postRdmaWrite(source, from, SPAN, target, to, 1);
                local.expectSuccess(RDMA_WRITE, 1, SPAN);
                peer.run(remote ->
                        Contents.assertHolds((LocalMemoryRegion) remote.zone().attachment(), to, SPAN, seed));
                source.fill(from, SPAN, Contents.BLANK);
                local.endpoint().postRdmaRead(source, from, SPAN, target, to, 2);
                local.expectSuccess(RDMA_READ, 2, SPAN);
                Contents.assertHolds(source, from, SPAN, seed);
            }
        }
    }

    /** Returns where transfers start that straddle the ends of an int and of each chunk, or touch the region's own. */
    private static List<Long> spansAroundBoundaries(RemoteRegion region) {
        List<Long> boundaries = new ArrayList<>(List.of(2 * GIB, 4 * GIB));
        for (long offset = 0; offset < LENGTH; offset += region.bytesInChunk(offset)) {
            boundaries.add(offset);
        }
        boundaries.add(LENGTH);
        return boundaries.stream()
                .map(boundary -> Math.max(0, Math.min(LENGTH - SPAN, boundary - SPAN / 3)))
                .toList();
    }
}
