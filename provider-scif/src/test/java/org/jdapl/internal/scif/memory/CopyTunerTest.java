package org.jdapl.internal.scif.memory;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;
import org.testng.annotations.Test;

public final class CopyTunerTest {
    private static final int SMALL = 64 << 10;
    private static final int LARGE = 1 << 20;

    @Test
    public void eachLengthGetsItsFasterRoutineAndKeepsItThroughOneBadTrial() {
        CopyTuner tuner = new CopyTuner();
        for (int i = 0; i < 10; i++) {
            trial(tuner, SMALL, 100, 150);
            trial(tuner, LARGE, 150, 100);
        }
        trial(tuner, SMALL, 9000, 150);
        trial(tuner, LARGE, 150, 9000);
        assertFalse(tuner.prefersLibc(SMALL - Long.BYTES));
        assertTrue(tuner.prefersLibc(LARGE - Long.BYTES));
    }

    @Test
    public void bothRoutinesCopyTheWholeRange() {
        Mapping memory = Mapping.anonymous(3 * SMALL);
        long source = memory.address();
        long target = source + SMALL;
        CopyTuner tuner = new CopyTuner();
        for (long copy = 1; copy <= CopyTuner.PERIOD; copy++) {
            RawMemory.putLong(source, copy);
            RawMemory.putLong(target - Long.BYTES, -copy);
            tuner.copy(source, target, SMALL);
            assertEquals(RawMemory.getLong(target), copy);
            assertEquals(RawMemory.getLong(target + SMALL - Long.BYTES), -copy);
            assertEquals(RawMemory.getLong(target + SMALL), 0);
        }
        memory.unmap();
    }

    private static void trial(CopyTuner tuner, int length, long jvmNanos, long libcNanos) {
        tuner.record(false, length, jvmNanos);
        tuner.record(true, length, libcNanos);
    }
}
