package org.jdapl.tools.perf;

/** A stream of RDMA reads by the client. */
final class ReadBandwidth extends Workload {
    ReadBandwidth(Channel channel) {
        super(channel);
    }

    @Override
    void step(boolean last) throws InterruptedException {
        channel.read(last);
        if (last) {
            channel.drain();
        }
    }
}
