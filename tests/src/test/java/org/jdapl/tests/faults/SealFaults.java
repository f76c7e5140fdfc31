package org.jdapl.tests.faults;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tests.support.Buffers;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Test;

/** The memory files that scif0 gives to peers. The shard gvisor runs this on a kernel that ignores their seal. */
public final class SealFaults extends FaultCase {
    private static final int LENGTH = 100_000;

    @Test(dataProvider = "firstOfSharedMemory")
    public void regionThatPeersOnlyReadHasNoWritableFile(String entry) throws IOException {
        try (TestEndpoint owner = newTestEndpoint(entry, "local");
                TestEndpoint reader = newTestEndpoint(entry, "remote")) {
            long before = writableRegionFiles();
            owner.zone().allocate(LENGTH, REMOTE_WRITE);
            assertEquals(writableRegionFiles(), before + 1, "writable files, with a region that peers write");
            LocalMemoryRegion region = owner.zone().allocate(LENGTH, REMOTE_READ);
            assertEquals(writableRegionFiles(), before + 1, "writable files, with one that they only read");

            reader.useMemory(MemoryKind.ALLOCATED, LENGTH);
            reader.connect(owner);
            for (int seed = 0; seed < 3; seed++) {
                Contents.write(region, 0, LENGTH, seed);
                reader.endpoint().postRdmaRead(reader.memory(), 0, LENGTH, region.remote(), 0, seed);
                reader.expectSuccess(RDMA_READ, seed, LENGTH);
                Contents.assertHolds(reader.memory(), 0, LENGTH, seed);
            }
        }
    }

    private static long writableRegionFiles() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.filter(SealFaults::isWritableRegionFile).count();
        }
    }

    private static boolean isWritableRegionFile(Path descriptor) {
        try {
            if (!Files.readSymbolicLink(descriptor).toString().contains("jdapl-region")) {
                return false;
            }
            try (FileChannel file = FileChannel.open(descriptor, READ, WRITE)) {
                Buffers.free(file.map(FileChannel.MapMode.READ_WRITE, 0, 1));
                return true;
            }
        } catch (IOException closedOrRefused) {
            return false;
        }
    }
}
