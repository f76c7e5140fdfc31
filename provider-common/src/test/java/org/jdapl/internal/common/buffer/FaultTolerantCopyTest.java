package org.jdapl.internal.common.buffer;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.testng.annotations.Test;

public final class FaultTolerantCopyTest {
    /** Two of the largest pages. */
    private static final int BYTES = 128 << 10;

    /** After so many calls the optimizing compiler takes a method. */
    private static final int HOT = 30_000;

    private final FaultTolerantCopy copier = new FaultTolerantCopy();

    @Test
    public void copiesAreRightAcrossPages() {
        Mapping memory = Mapping.anonymous(BYTES);
        Random random = new Random(5);
        byte[] expected = new byte[BYTES];
        byte[] found = new byte[BYTES];
        random.nextBytes(expected);
        RawMemory.copy(expected, 0, memory.address(), BYTES);
        for (int round = 0; round < 300; round++) {
            int length = round < 200 ? round : random.nextInt(BYTES / 4);
            int source = random.nextInt(BYTES / 4);
            int target = BYTES / 2 + random.nextInt(BYTES / 4);
            assertTrue(copier.copy(memory.address() + source, memory.address() + target, length));
            System.arraycopy(expected, source, expected, target, length);
            RawMemory.copy(memory.address(), found, 0, BYTES);
            assertEquals(found, expected, length + " bytes from " + source + " to " + target);
        }
        memory.unmap();
    }

    /** The JVM handles a fault in compiled code in another way than one in the interpreter. */
    @Test
    public void compiledCopySurvivesATruncatedFile() throws IOException {
        Path path = Files.createTempFile("jdapl", null);
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
                FileDescriptor descriptor = FileDescriptor.open(path, Libc.O_RDWR)) {
            Files.delete(path);
            file.setLength(BYTES);
            Mapping mapped = Mapping.shared(descriptor, 0, BYTES, true);
            Mapping memory = Mapping.anonymous(BYTES);
            for (int i = 0; i < HOT; i++) {
                assertTrue(copier.copy(mapped.address(), memory.address(), 200));
            }
            file.setLength(BYTES / 2);
            for (int length : new int[] {2, 17, 64, 81, 200, 5000, BYTES}) {
                long acrossTheEnd = mapped.address() + BYTES / 2 - length / 2;
                assertFalse(copier.copy(acrossTheEnd, memory.address(), length), "reading " + length);
                assertFalse(copier.copy(memory.address(), acrossTheEnd, length), "writing " + length);
                assertTrue(copier.copy(mapped.address(), memory.address(), length / 2));
            }
            mapped.unmap();
            memory.unmap();
        } finally {
            Files.deleteIfExists(path);
        }
    }
}
