package org.jdapl.tools.perf;

/** RDMA reads by the client, one at a time. */
final class ReadLatency extends Workload {
    ReadLatency(Channel channel) {
        super(channel);
    }

    @Override
    void step(boolean last) throws InterruptedException {
        channel.read(true);
        channel.drain();
    }
}
