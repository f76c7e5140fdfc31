package org.jdapl.tools.perf;

/** The server's side: it answers the passes that the {@link Leader} announces. */
final class Follower {
    /** In place of a number of steps: there are no more passes. */
    static final long DISMISSED = 0;

    private final Workload workload;
    private final Mailbox mailbox;
    private final JvmMeter meter = new JvmMeter();

    Follower(Channel channel) {
        workload = channel.plan.test().workload(channel);
        mailbox = new Mailbox(channel);
    }

    void serve() throws InterruptedException {
        for (mailbox.await(); mailbox.first() != DISMISSED; mailbox.await()) {
            pass(mailbox.first(), mailbox.second());
        }
        mailbox.signal();
    }

    private void pass(long steps, long seed) throws InterruptedException {
        workload.prepare(seed);
        meter.start();
        mailbox.signal();
        workload.serve(steps);
        mailbox.await();
        long heapBytes = meter.allocatedBytes();
        workload.verify();
        mailbox.send(heapBytes, meter.compilationMillis());
    }
}
