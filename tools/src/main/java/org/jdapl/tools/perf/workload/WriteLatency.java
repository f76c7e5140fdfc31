package org.jdapl.tools.perf.workload;

import org.jdapl.tools.perf.Iteration;

/** A ping-pong of RDMA writes, whose last byte counts the rounds. */
public final class WriteLatency extends Workload {
    private final boolean oneSlot;
    private int lastByte;
    private byte round;

    public WriteLatency(PerfConnection channel) {
        super(channel);
        oneSlot = channel.plan.slots() == 1;
    }

    @Override
    public void prepare(Iteration pass) {
        super.prepare(pass);
        lastByte = pass.size() - 1;
        round = 0;
    }

    @Override
    public void step(boolean last) throws InterruptedException {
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
