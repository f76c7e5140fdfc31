package org.jdapl.tools.perf;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/**
 * The client's side: it decides the passes and times them. Around each, it trades letters with the {@link Follower}.
 *
 * <pre>
 * the pass     ->
 *              &lt;-  ready
 *      ... the pass ...
 * over         ->
 *              &lt;-  heap bytes, sleeps, compilation time
 *
 * </pre>
 */
final class Leader {
    private static final long WARM_UP_PASS_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** The compiler's clock moves only when a compilation ends, so a rest must outlast a long one. */
    private static final long SETTLED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** What the code between passes may take to compile meanwhile. */
    private static final long SETTLED_COMPILATION_MILLIS = 25;

    private static final long LONGEST_STEP_NANOS = TimeUnit.MINUTES.toNanos(10);
    private static final int HISTOGRAM_DIGITS = 3;

    private final Plan plan;
    private final Workload workload;
    private final Mailbox mailbox;
    private final JvmMeter meter;
    private final Histogram stepNanos = new Histogram(LONGEST_STEP_NANOS, HISTOGRAM_DIGITS);

    private long stepsSoFar;

    // The plain passes since the compiler last worked. Several, so that one hiccup does not set the pace.
    private long restingSteps;
    private long restingNanos;

    Leader(Channel channel) {
        plan = channel.plan;
        workload = plan.test().workload(channel);
        mailbox = new Mailbox(channel);
        meter = new JvmMeter(channel::sleeps);
    }

    /** Runs both kinds of pass until both JVMs have stopped compiling, and tells whether they did within the limit. */
    boolean warmUp(int size, long limitNanos) throws InterruptedException {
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
    long stepsIn(double nanos) {
        return Math.max(1, (long) (nanos * (double) restingSteps / (double) restingNanos));
    }

    /** Reading the clock costs as much as a part of a step, so the mean comes from a pass that does not. */
    Result measure(int size, long steps) throws InterruptedException {
        Outcome plain = run(size, steps, false);
        run(size, steps, true);
        return new Result(plan, size, steps, plain.nanos(), plain.usage(), stepNanos);
    }

    void dismiss() throws InterruptedException {
        mailbox.send(0, Follower.DISMISSED, 0);
        mailbox.await();
    }

    private Outcome run(int size, long steps, boolean timeEachStep) throws InterruptedException {
        stepNanos.reset();
        Outcome sum = new Outcome(0, Usage.NONE, 0);
        for (long left = steps; left > 0; left -= plan.longestPass()) {
            Outcome part = run(new Pass(stepsSoFar, Math.min(left, plan.longestPass()), size), timeEachStep);
            sum = new Outcome(sum.nanos() + part.nanos(), sum.usage().plus(part.usage()), part.compilationMillis());
        }
        return sum;
    }

    private Outcome run(Pass pass, boolean timeEachStep) throws InterruptedException {
        long steps = pass.steps();
        stepsSoFar += steps;
        workload.prepare(pass);
        mailbox.send(pass.first(), steps, pass.size());
        mailbox.await();
        meter.start();
        long start = System.nanoTime();
        if (timeEachStep) {
            for (long left = steps; left > 0; left -= Workload.CHUNK) {
                timeChunk(left);
            }
        } else {
            workload.run(steps);
        }
        long nanos = System.nanoTime() - start;
        Usage usage = meter.stop();
        mailbox.signal();
        mailbox.await();
        workload.verify(pass, false);
        return new Outcome(
                nanos,
                usage.plus(new Usage(mailbox.number(0), mailbox.number(1))),
                meter.compilationMillis() + mailbox.number(2));
    }

    private void timeChunk(long left) throws InterruptedException {
        int count = (int) Math.min(left, Workload.CHUNK);
        long before = System.nanoTime();
        for (int i = 1; i <= count; i++) {
            workload.step(i == left);
            long after = System.nanoTime();
            stepNanos.recordValue(Math.min(after - before, LONGEST_STEP_NANOS));
            before = after;
        }
    }

    /** The usage and the compilation time are those of both JVMs. */
    private record Outcome(long nanos, Usage usage, long compilationMillis) {}
}
