package org.jdapl.tools.perf;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jdapl.tools.perf.workload.PerfConfig;

/** Warms a test up, runs its measured passes, and turns their times into a result. */
abstract class BenchmarkRunner {
    private static final long WARM_UP_PASS_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /**
     * The JIT compiler's total time grows only when a compilation ends, so the stable period must outlast a long
     * compilation.
     */
    private static final long STABLE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** The compilation time that a stable period tolerates, for the code that runs between passes. */
    private static final long TOLERATED_COMPILATION_MILLIS = 25;

    private static final long MAX_STEP_NANOS = TimeUnit.MINUTES.toNanos(10);
    private static final int HISTOGRAM_DIGITS = 3;

    final PerfConfig config;

    private final Histogram stepNanos = new Histogram(MAX_STEP_NANOS, HISTOGRAM_DIGITS);

    // These sum up the passes without per-step timing since the compiler last worked. Using several passes keeps one
    // outlier from skewing the estimate.
    private long stableSteps;
    private long stableNanos;

    /** The usage and the compilation time are those of all JVMs of the test. */
    record Outcome(long nanos, JvmUsage usage, long compilationMillis) {}

    BenchmarkRunner(PerfConfig config) {
        this.config = config;
    }

    /** Runs one pass. With {@code timeEachStep}, the implementation calls {@link #stepEnded} after each step. */
    abstract Outcome pass(int size, long steps, boolean timeEachStep) throws InterruptedException;

    /** Records the time since the previous step ended, and returns the current time. */
    final long stepEnded(long before) {
        long after = System.nanoTime();
        stepNanos.recordValue(Math.min(after - before, MAX_STEP_NANOS));
        return after;
    }

    /** Runs both kinds of pass until the JVMs have stopped compiling, and tells whether they did within the limit. */
    final boolean warmUp(int size, long limitNanos) throws InterruptedException {
        stableSteps = 0;
        stableNanos = 0;
        long start = System.nanoTime();
        long stableSince = start;
        long compilationMillis = 0;
        long steps = 1;
        while (true) {
            run(size, steps, true);
            Outcome pass = run(size, steps, false);
            long now = System.nanoTime();
            if (pass.compilationMillis() - compilationMillis > TOLERATED_COMPILATION_MILLIS) {
                compilationMillis = pass.compilationMillis();
                stableSince = now;
                stableSteps = 0;
                stableNanos = 0;
            }
            stableSteps += steps;
            stableNanos += pass.nanos();
            boolean stable = now - stableSince >= STABLE_NANOS;
            if (stable || now - start >= limitNanos) {
                return stable;
            }
            steps = Math.min(4 * steps, stepsIn((double) WARM_UP_PASS_NANOS));
        }
    }

    /** Estimates from the warm-up how many steps take this long. */
    final long stepsIn(double nanos) {
        return Math.max(1, (long) (nanos * (double) stableSteps / (double) stableNanos));
    }

    /** Reading the clock adds noticeably to a step, so the mean comes from a separate pass without per-step timing. */
    final Result measure(int size, long steps) throws InterruptedException {
        Outcome plain = run(size, steps, false);
        run(size, steps, true);
        return new Result(config, size, steps, plain.nanos(), plain.usage(), stepNanos);
    }

    private Outcome run(int size, long steps, boolean timeEachStep) throws InterruptedException {
        stepNanos.reset();
        return pass(size, steps, timeEachStep);
    }
}
