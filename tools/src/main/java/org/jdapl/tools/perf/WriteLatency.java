package org.jdapl.tools.perf;

/** A ping-pong of RDMA writes, whose last byte counts the rounds. */
final class WriteLatency extends Workload {
    private final int lastByte;
    private byte round;

    WriteLatency(Channel channel) {
        super(channel);
        lastByte = channel.plan.size() - 1;
    }

    @Override
    void prepare(long seed) {
        super.prepare(seed);
        round = 0;
    }

    @Override
    void step(boolean last) throws InterruptedException {
        channel.outbox.putByte(lastByte, ++round);
        channel.write(false);
        channel.awaitCount(channel.inbox, lastByte, round);
    }

    @Override
    void answer() throws InterruptedException {
        channel.awaitCount(channel.inbox, lastByte, ++round);
        channel.outbox.putByte(lastByte, round);
        channel.write(false);
    }
}
