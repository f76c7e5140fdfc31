package org.jdapl.internal.common.buffer;

import static org.testng.Assert.assertEquals;

import java.util.Random;
import org.testng.annotations.Test;

public final class RawMemoryTest {
    private static final int BYTES = 512;

    @Test
    public void shortCopiesAreRightAtEveryLengthAndOverlap() {
        Mapping memory = Mapping.anonymous(BYTES);
        Random random = new Random(3);
        byte[] expected = new byte[BYTES];
        byte[] found = new byte[BYTES];
        for (int length = 0; length <= 80; length++) {
            for (int target = 100; target <= 300; target++) {
                random.nextBytes(expected);
                RawMemory.copy(expected, 0, memory.address(), BYTES);
                RawMemory.copy(memory.address() + 200, memory.address() + target, length);
                System.arraycopy(expected, 200, expected, target, length);
                RawMemory.copy(memory.address(), found, 0, BYTES);
                assertEquals(found, expected, length + " bytes to " + target);
            }
        }
        memory.unmap();
    }
}
