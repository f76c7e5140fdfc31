package org.jdapl.tools.perf;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.testng.annotations.Test;

public class JvmMeterTest {
    private static final int MEBIBYTE = 1 << 20;

    @Test
    public void countsThisThreadAndOthersSinceTheStart() throws Exception {
        ExecutorService other = Executors.newSingleThreadExecutor();
        try {
            assertEquals(other.submit(() -> new byte[16 * MEBIBYTE]).get().length, 16 * MEBIBYTE);
            JvmMeter meter = new JvmMeter(() -> 0);
            meter.start();
            byte[] own = new byte[MEBIBYTE];
            byte[] others = other.submit(() -> new byte[2 * MEBIBYTE]).get();
            long counted = meter.stop().heapBytes();
            assertTrue(counted >= own.length + others.length && counted < 16 * MEBIBYTE, counted + " bytes");
        } finally {
            other.shutdown();
        }
    }
}
