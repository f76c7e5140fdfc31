package org.jdapl.tools.perf;

import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.perf.workload.PerfConnection;
import org.jdapl.tools.perf.workload.Workload;

/** The server's side: it answers the passes that the {@link PerfClient} announces. */
final class PerfServer {
    /** In place of a number of steps: there are no more passes. */
    static final long DISMISSED = 0;

    private final PerfConfig plan;
    private final Workload workload;
    private final ControlChannel mailbox;
    private final JvmMeter meter;

    PerfServer(PerfConnection channel) {
        plan = channel.plan;
        workload = plan.test().workload(channel);
        mailbox = new ControlChannel(channel);
        meter = new JvmMeter(channel::sleeps);
    }

    void serve() throws InterruptedException {
        for (mailbox.await(); mailbox.number(1) != DISMISSED; mailbox.await()) {
            long size = mailbox.number(2);
            if (size < plan.test().leastSize() || size > plan.largestSize()) {
                throw new CommandException("the client asks for " + size + " bytes, which it did not announce");
            }
            answer(new Iteration(mailbox.number(0), mailbox.number(1), (int) size));
        }
        mailbox.signal();
    }

    private void answer(Iteration pass) throws InterruptedException {
        workload.prepare(pass);
        meter.start();
        mailbox.signal();
        workload.serve(pass.steps());
        mailbox.await();
        JvmUsage usage = meter.stop();
        workload.verify(pass, true);
        mailbox.send(usage.heapBytes(), usage.sleeps(), meter.compilationMillis());
    }
}
