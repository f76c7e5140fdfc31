package org.jdapl.tools.perf.workload;

/** A stream of messages from the client, a window at a time, into receives that share one buffer. */
public final class SendBandwidth extends Workload {
    public SendBandwidth(PerfConnection channel) {
        super(channel);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        channel.send(last);
        if (last) {
            channel.drain();
        }
    }

    @Override
    void answer() throws InterruptedException {
        channel.awaitMessage();
        channel.postReceive();
    }
}
