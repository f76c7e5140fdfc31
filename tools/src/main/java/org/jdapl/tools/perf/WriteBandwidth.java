package org.jdapl.tools.perf;

/** A stream of RDMA writes from the client, which the server looks at only when it is over. */
final class WriteBandwidth extends Workload {
    WriteBandwidth(Channel channel) {
        super(channel);
    }

    @Override
    void step(boolean last) throws InterruptedException {
        channel.write(last);
        if (last) {
            channel.drain();
        }
    }
}
