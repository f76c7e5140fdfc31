package org.jdapl.tools.perf.workload;

/** A stream of RDMA writes from the client, which the server looks at only when it is over. */
public final class WriteBandwidth extends Workload {
    public WriteBandwidth(PerfConnection channel) {
        super(channel);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        channel.write(last);
        if (last) {
            channel.drain();
        }
    }
}
