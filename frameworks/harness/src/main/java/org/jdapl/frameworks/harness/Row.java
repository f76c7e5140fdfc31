package org.jdapl.frameworks.harness;

import java.io.IOException;
import java.util.Locale;

/**
 * A speed to measure.
 *
 * @param unit follows the speed, once that is divided by {@code scale}
 * @param warmUpRounds how many rounds pass before the compilers have settled
 */
record Row<W extends Workload>(String label, Batch<W> batch, double scale, String unit, int warmUpRounds) {
    @FunctionalInterface
    interface Batch<W> {
        /** Does some work, and returns how many calls, records or bytes that was. */
        long run(W workload) throws IOException;
    }

    private static final long TURN_NANOS = 1_000_000_000;

    /** Runs whole batches for at least a second, and returns the work of a second. */
    double turn(W workload) throws IOException {
        long start = System.nanoTime();
        long work = 0;
        long elapsed;
        do {
            work += batch.run(workload);
            elapsed = System.nanoTime() - start;
        } while (elapsed < TURN_NANOS);
        return work * 1e9 / elapsed;
    }

    String show(double speed) {
        double scaled = speed / scale;
        return String.format(Locale.ROOT, scaled < 100 ? "%.1f %s" : "%.0f %s", scaled, unit);
    }
}
