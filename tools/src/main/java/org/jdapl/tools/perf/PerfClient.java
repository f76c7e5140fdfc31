package org.jdapl.tools.perf;

import org.jdapl.tools.perf.workload.PerfConnection;
import org.jdapl.tools.perf.workload.Workload;

/**
 * The client's side: it times the passes. Around each, it trades letters with the {@link PerfServer}.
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
final class PerfClient extends BenchmarkRunner {
    private final Workload workload;
    private final ControlChannel mailbox;
    private final JvmMeter meter;
    private long stepsSoFar;

    PerfClient(PerfConnection channel) {
        super(channel.plan);
        workload = plan.test().workload(channel);
        mailbox = new ControlChannel(channel);
        meter = new JvmMeter(channel::sleeps);
    }

    void dismiss() throws InterruptedException {
        mailbox.send(0, PerfServer.DISMISSED, 0);
        mailbox.await();
    }

    @Override
    Outcome pass(int size, long steps, boolean timeEachStep) throws InterruptedException {
        Outcome sum = new Outcome(0, JvmUsage.NONE, 0);
        for (long left = steps; left > 0; left -= plan.longestPass()) {
            Outcome part = run(new Iteration(stepsSoFar, Math.min(left, plan.longestPass()), size), timeEachStep);
            sum = new Outcome(sum.nanos() + part.nanos(), sum.usage().plus(part.usage()), part.compilationMillis());
        }
        return sum;
    }

    private Outcome run(Iteration pass, boolean timeEachStep) throws InterruptedException {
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
        JvmUsage usage = meter.stop();
        mailbox.signal();
        mailbox.await();
        workload.verify(pass, false);
        return new Outcome(
                nanos,
                usage.plus(new JvmUsage(mailbox.number(0), mailbox.number(1))),
                meter.compilationMillis() + mailbox.number(2));
    }

    private void timeChunk(long left) throws InterruptedException {
        int count = (int) Math.min(left, Workload.CHUNK);
        long before = System.nanoTime();
        for (int i = 1; i <= count; i++) {
            workload.step(i == left);
            before = stepEnded(before);
        }
    }
}
