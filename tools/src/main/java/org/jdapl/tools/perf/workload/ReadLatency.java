package org.jdapl.tools.perf.workload;

/** RDMA reads by the client, one at a time. */
public final class ReadLatency extends Workload {
    public ReadLatency(PerfConnection channel) {
        super(channel);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        channel.read(true);
        channel.drain();
    }
}
