package org.jdapl.tools.perf;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** Decides the passes of a test, and turns their times into a result. */
abstract class BenchmarkRunner {
    private static final long WARM_UP_PASS_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** The compiler's clock moves only when a compilation ends, so a rest must outlast a long one. */
    private static final long SETTLED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** What the code between passes may take to compile meanwhile. */
    private static final long SETTLED_COMPILATION_MILLIS = 25;

    private static final long LONGEST_STEP_NANOS = TimeUnit.MINUTES.toNanos(10);
    private static final int HISTOGRAM_DIGITS = 3;

    final PerfConfig plan;

    private final Histogram stepNanos = new Histogram(LONGEST_STEP_NANOS, HISTOGRAM_DIGITS);

    // The plain passes since the compiler last worked. Several, so that one hiccup does not set the pace.
    private long restingSteps;
    private long restingNanos;

    /** The usage and the compilation time are those of all JVMs of the test. */
    record Outcome(long nanos, JvmUsage usage, long compilationMillis) {}

    BenchmarkRunner(PerfConfig plan) {
        this.plan = plan;
    }

    /** Runs one pass. With {@code timeEachStep}, it tells {@link #stepEnded} of each step. */
    abstract Outcome pass(int size, long steps, boolean timeEachStep) throws InterruptedException;

    /** Records the time since the last step ended, and returns the present. */
    final long stepEnded(long before) {
        long after = System.nanoTime();
        stepNanos.recordValue(Math.min(after - before, LONGEST_STEP_NANOS));
        return after;
    }

    /** Runs both kinds of pass until the JVMs have stopped compiling, and tells whether they did within the limit. */
    final boolean warmUp(int size, long limitNanos) throws InterruptedException {
        restingSteps = 0;
        restingNanos = 0;
        long start = System.nanoTime();
        long restingSince = start;
        long compilationMillis = 0;
        long steps = 1;
        while (true) {
            run(size, steps, true);
            Outcome pass = run(size, steps, false);
            long now = System.nanoTime();
            if (pass.compilationMillis() - compilationMillis > SETTLED_COMPILATION_MILLIS) {
                compilationMillis = pass.compilationMillis();
                restingSince = now;
                restingSteps = 0;
                restingNanos = 0;
            }
            restingSteps += steps;
            restingNanos += pass.nanos();
            boolean settled = now - restingSince >= SETTLED_NANOS;
            if (settled || now - start >= limitNanos) {
                return settled;
            }
            steps = Math.min(4 * steps, stepsIn((double) WARM_UP_PASS_NANOS));
        }
    }

    /** Estimates from the warm-up how many steps take this long. */
    final long stepsIn(double nanos) {
        return Math.max(1, (long) (nanos * (double) restingSteps / (double) restingNanos));
    }

    /** Reading the clock costs as much as a part of a step, so the mean comes from a pass that does not. */
    final Result measure(int size, long steps) throws InterruptedException {
        Outcome plain = run(size, steps, false);
        run(size, steps, true);
        return new Result(plan, size, steps, plain.nanos(), plain.usage(), stepNanos);
    }

    private Outcome run(int size, long steps, boolean timeEachStep) throws InterruptedException {
        stepNanos.reset();
        return pass(size, steps, timeEachStep);
    }
}
