package org.jdapl.internal.common.buffer;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.testng.annotations.Test;

public class MappingTest {
    /** The offset is the sixth argument of mmap, which a binding can get wrong. */
    @Test
    public void mapsAtTheOffsetGiven() throws IOException {
        int page = (int) Mapping.pageSize();
        byte[] contents = new byte[3 * page];
        contents[2 * page] = 42;
        Path path = Files.write(Files.createTempFile("jdapl", ".bin"), contents);
        try (FileDescriptor file = FileDescriptor.open(path, Libc.O_RDONLY)) {
            Mapping mapping = Mapping.shared(file, 2L * page, page, false);
            assertEquals(RawMemory.getByte(mapping.address()), 42);
            mapping.unmap();
        } finally {
            Files.delete(path);
        }
    }

    @Test
    public void copyFromTruncatedFileFailsOnTheSpotWhetherCompiledOrNot() throws IOException {
        int size = 4 * (int) Mapping.pageSize();
        Path path = Files.write(Files.createTempFile("jdapl", ".bin"), new byte[size]);
        Mapping other = Mapping.anonymous(size);
        try (FileDescriptor file = FileDescriptor.open(path, Libc.O_RDWR);
                RandomAccessFile resizer = new RandomAccessFile(path.toFile(), "rw")) {
            Mapping mapping = Mapping.shared(file, 0, size, true);
            long end = mapping.address() + size;
            FaultTolerantCopy guard = new FaultTolerantCopy();
            for (int warmUps : new int[] {1, 2_000, 300_000}) {
                for (int length : new int[] {1, 8, 13, 5000}) {
                    resizer.setLength(size);
                    for (int i = 0; i < warmUps; i++) {
                        assertTrue(guard.copy(end - length, other.address(), length));
                    }
                    resizer.setLength(0);
                    assertFalse(guard.copy(end - length, other.address(), length));
                    assertFalse(guard.copy(other.address(), end - length, length));
                }
            }
            mapping.unmap();
        } finally {
            other.unmap();
            Files.delete(path);
        }
    }

    /** As in a sparse file on a full disk, the start of the range faults and its end does not. */
    @Test
    public void faultBeforeTheEndOfACompiledCopyIsCaught() throws IOException {
        int page = (int) Mapping.pageSize();
        Path path = Files.write(Files.createTempFile("jdapl", ".bin"), new byte[page]);
        Mapping range = Mapping.anonymous(2L * page);
        Mapping other = Mapping.anonymous(2L * page);
        try (FileDescriptor file = FileDescriptor.open(path, Libc.O_RDWR);
                RandomAccessFile resizer = new RandomAccessFile(path.toFile(), "rw")) {
            int readWrite = 3;
            int sharedAndFixed = 0x11;
            assertEquals(
                    Libc.get().mmap(range.address(), page, readWrite, sharedAndFixed, file.number(), 0),
                    range.address());
            FaultTolerantCopy guard = new FaultTolerantCopy();
            for (int length : new int[] {2, 8, 14, 24, 48, 64, 100, 4000}) {
                long start = range.address() + page - length / 2;
                resizer.setLength(page);
                for (int i = 0; i < 200_000; i++) {
                    assertTrue(guard.copy(other.address(), start, length));
                }
                resizer.setLength(0);
                assertFalse(guard.copy(other.address(), start, length));
                assertFalse(guard.copy(start, other.address(), length));
            }
        } finally {
            range.unmap();
            other.unmap();
            Files.delete(path);
        }
    }

    @Test
    public void closedRegionsDoNotUseUpTheAddressSpace() {
        long terabyte = 1L << 40;
        try (FileDescriptor file = new FileDescriptor(Libc.get().memfd_create(FileDescriptor.cString("sparse"), 0))) {
            assertEquals(Libc.get().ftruncate(file.number(), terabyte), 0);
            for (int i = 0; i < 600; i++) {
                Mapping mapping = Mapping.shared(file, 0, terabyte, false);
                assertEquals(RawMemory.getByte(mapping.address()), 0);
                mapping.replaceWithAnonymousPages();
            }
        }
    }

    @Test
    public void closedRegionsMergeWhateverComesAndGoesBesideThem() throws IOException {
        long page = Mapping.pageSize();
        List<Mapping> closed = new ArrayList<>();
        int before = Files.readAllLines(Path.of("/proc/self/maps")).size();
        for (int i = 0; i < 2000; i++) {
            Mapping passing = Mapping.anonymous(7 * page);
            closed.add(Mapping.anonymousRegion(5 * page));
            closed.get(i).replaceWithAnonymousPages();
            passing.unmap();
        }
        int growth = Files.readAllLines(Path.of("/proc/self/maps")).size() - before;
        closed.forEach(Mapping::unmap);
        assertTrue(growth < 50, growth + " more mappings");
    }

    @Test
    public void longOverlappingCopiesMoveEveryByte() {
        int length = (3 << 20) + 5;
        byte[] data = new byte[length];
        new Random(1).nextBytes(data);
        Mapping mapping = Mapping.anonymous(length + 100L);
        for (int[] fromTo : new int[][] {{0, 100}, {100, 0}}) {
            RawMemory.copy(data, 0, mapping.address() + fromTo[0], length);
            RawMemory.copy(mapping.address() + fromTo[0], mapping.address() + fromTo[1], length);
            byte[] moved = new byte[length];
            RawMemory.copy(mapping.address() + fromTo[1], moved, 0, length);
            assertEquals(moved, data);
        }
        mapping.unmap();
    }
}
