package org.jdapl.tools.perf.workload;

/** A ping-pong of RDMA writes, whose last byte counts the rounds. */
final class WriteLatency extends Workload {
    private final boolean oneSlot;
    private int lastByte;
    private byte round;

    WriteLatency(PerfConnection connection) {
        super(connection);
        oneSlot = connection.config().slots() == 1;
    }

    @Override
    public void prepare(Iteration pass) {
        super.prepare(pass);
        lastByte = pass.size() - 1;
        round = 0;
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        int mark = connection.nextOffset() + lastByte;
        outgoing.putByte(mark, ++round);
        connection.write(false);
        awaitRound(mark);
    }

    @Override
    void serveStep() throws InterruptedException {
        int mark = connection.nextOffset() + lastByte;
        round++;
        awaitRound(mark);
        outgoing.putByte(mark, round);
        connection.write(false);
    }

    private void awaitRound(int mark) throws InterruptedException {
        connection.awaitChange(incoming, mark, oneSlot ? (byte) (round - 1) : 0, round);
    }
}
