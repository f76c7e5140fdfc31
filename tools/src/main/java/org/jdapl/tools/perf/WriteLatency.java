package org.jdapl.tools.perf;

/** A ping-pong of RDMA writes, whose last byte counts the rounds. */
final class WriteLatency extends Workload {
    private final boolean oneSlot;
    private int lastByte;
    private byte round;

    WriteLatency(Channel channel) {
        super(channel);
        oneSlot = channel.plan.slots() == 1;
    }

    @Override
    void prepare(Pass pass) {
        super.prepare(pass);
        lastByte = pass.size() - 1;
        round = 0;
    }

    @Override
    void step(boolean last) throws InterruptedException {
        int mark = channel.nextOffset() + lastByte;
        channel.buffers.outbox.putByte(mark, ++round);
        channel.write(false);
        awaitRound(mark);
    }

    @Override
    void answer() throws InterruptedException {
        int mark = channel.nextOffset() + lastByte;
        round++;
        awaitRound(mark);
        channel.buffers.outbox.putByte(mark, round);
        channel.write(false);
    }

    private void awaitRound(int mark) throws InterruptedException {
        channel.awaitChange(channel.buffers.inbox, mark, oneSlot ? (byte) (round - 1) : 0, round);
    }
}
