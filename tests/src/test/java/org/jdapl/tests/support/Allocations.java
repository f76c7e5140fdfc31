package org.jdapl.tests.support;

import static org.testng.Assert.assertTrue;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Measures the heap that the calling thread and the library's threads use. */
public final class Allocations {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    // A round is more than one lap of any queue or ring.
    private static final int STEPS = 300;

    private static final int WARM_UP_ROUNDS = 10;

    private Allocations() {}

    /** What is measured. */
    public interface Step {
        void take() throws InterruptedException;
    }

    /** The steady state begins once classes are loaded and buffers have grown. From there a round must cost nothing. */
    public static void assertAllocatesNothing(Step step) throws InterruptedException {
        List<Long> bytesByRound = new ArrayList<>();
        while (!bytesByRound.contains(0L)) {
            assertTrue(bytesByRound.size() <= WARM_UP_ROUNDS, "bytes in each round of " + STEPS + ": " + bytesByRound);
            bytesByRound.add(bytesOfRound(step));
        }
    }

    private static long bytesOfRound(Step step) throws InterruptedException {
        long[] others = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("jdapl"))
                .mapToLong(Thread::getId)
                .toArray();
        long[] othersBefore = THREADS.getThreadAllocatedBytes(others);
        long before = THREADS.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < STEPS; i++) {
            step.take();
        }
        long bytes = THREADS.getCurrentThreadAllocatedBytes() - before;
        long[] othersAfter = THREADS.getThreadAllocatedBytes(others);
        for (int i = 0; i < others.length; i++) {
            // A thread that has ended reports -1.
            bytes += Math.max(0, othersAfter[i] - othersBefore[i]);
        }
        return bytes;
    }
}
