package org.jdapl.tools.perf;

import org.jdapl.tools.common.Failure;

/** The server's side: it answers the passes that the {@link Leader} announces. */
final class Follower {
    /** In place of a number of steps: there are no more passes. */
    static final long DISMISSED = 0;

    private final Plan plan;
    private final Workload workload;
    private final Mailbox mailbox;
    private final JvmMeter meter;

    Follower(Channel channel) {
        plan = channel.plan;
        workload = plan.test().workload(channel);
        mailbox = new Mailbox(channel);
        meter = new JvmMeter(channel::sleeps);
    }

    void serve() throws InterruptedException {
        for (mailbox.await(); mailbox.number(1) != DISMISSED; mailbox.await()) {
            long size = mailbox.number(2);
            if (size < plan.test().leastSize() || size > plan.largestSize()) {
                throw new Failure("the client asks for " + size + " bytes, which it did not announce");
            }
            answer(new Pass(mailbox.number(0), mailbox.number(1), (int) size));
        }
        mailbox.signal();
    }

    private void answer(Pass pass) throws InterruptedException {
        workload.prepare(pass);
        meter.start();
        mailbox.signal();
        workload.serve(pass.steps());
        mailbox.await();
        Usage usage = meter.stop();
        workload.verify(pass, true);
        mailbox.send(usage.heapBytes(), usage.sleeps(), meter.compilationMillis());
    }
}
