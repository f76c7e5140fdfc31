package org.jdapl.tools.perf.workload;

/** A stream of RDMA reads by the client. */
public final class ReadBandwidth extends Workload {
    public ReadBandwidth(PerfConnection channel) {
        super(channel);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        channel.read(last);
        if (last) {
            channel.drain();
        }
    }
}
