package org.jdapl.tools.perf;

import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.perf.workload.ControlChannel;
import org.jdapl.tools.perf.workload.Iteration;
import org.jdapl.tools.perf.workload.PerfConfig;
import org.jdapl.tools.perf.workload.PerfConnection;
import org.jdapl.tools.perf.workload.Workload;

/** The server's side of a test, which serves each pass that the {@link PerfClient} announces. */
final class PerfServer {
    /** The step count with which the client says that there are no more passes. */
    static final long STOP = 0;

    private final PerfConfig config;
    private final Workload workload;
    private final ControlChannel control;
    private final JvmMeter meter;

    PerfServer(PerfConnection connection) {
        config = connection.config();
        workload = Workload.of(connection);
        control = new ControlChannel(connection);
        meter = new JvmMeter(connection::sleeps);
    }

    void serve() throws InterruptedException {
        for (control.await(); control.number(1) != STOP; control.await()) {
            long size = control.number(2);
            if (size < config.test().minSize() || size > config.largestSize()) {
                throw new CommandException("the client asks for " + size
                        + " bytes, which is outside the range of sizes that it announced when it connected");
            }
            servePass(new Iteration(control.number(0), control.number(1), (int) size));
        }
        control.signal();
    }

    private void servePass(Iteration pass) throws InterruptedException {
        workload.prepare(pass);
        meter.start();
        control.signal();
        workload.serve(pass.steps());
        control.await();
        JvmUsage usage = meter.stop();
        workload.verify(pass, true);
        control.send(usage.heapBytes(), usage.sleeps(), meter.compilationMillis());
    }
}
