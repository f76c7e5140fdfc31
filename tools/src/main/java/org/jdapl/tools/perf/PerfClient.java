package org.jdapl.tools.perf;

import org.jdapl.tools.perf.workload.ControlChannel;
import org.jdapl.tools.perf.workload.Iteration;
import org.jdapl.tools.perf.workload.PerfConnection;
import org.jdapl.tools.perf.workload.Workload;

/**
 * The client's side of a test, which times the passes. Before and after each pass, the client exchanges control
 * messages with the {@link PerfServer}.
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
    private final ControlChannel control;
    private final JvmMeter meter;
    private long stepsSoFar;

    PerfClient(PerfConnection connection) {
        super(connection.config());
        workload = Workload.of(connection);
        control = new ControlChannel(connection);
        meter = new JvmMeter(connection::sleeps);
    }

    void stopServer() throws InterruptedException {
        control.send(0, PerfServer.STOP, 0);
        control.await();
    }

    @Override
    Outcome pass(int size, long steps, boolean timeEachStep) throws InterruptedException {
        Outcome sum = new Outcome(0, JvmUsage.NONE, 0);
        for (long left = steps; left > 0; left -= config.maxStepsPerPass()) {
            Outcome disconnect =
                    run(new Iteration(stepsSoFar, Math.min(left, config.maxStepsPerPass()), size), timeEachStep);
            sum = new Outcome(
                    sum.nanos() + disconnect.nanos(),
                    sum.usage().plus(disconnect.usage()),
                    disconnect.compilationMillis());
        }
        return sum;
    }

    private Outcome run(Iteration pass, boolean timeEachStep) throws InterruptedException {
        long steps = pass.steps();
        stepsSoFar += steps;
        workload.prepare(pass);
        control.send(pass.first(), steps, pass.size());
        control.await();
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
        control.signal();
        control.await();
        workload.verify(pass, false);
        return new Outcome(
                nanos,
                usage.plus(new JvmUsage(control.number(0), control.number(1))),
                meter.compilationMillis() + control.number(2));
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
