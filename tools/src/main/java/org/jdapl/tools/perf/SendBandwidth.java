package org.jdapl.tools.perf;

/** A stream of messages from the client, a window at a time, into receives that share one buffer. */
final class SendBandwidth extends Workload {
    SendBandwidth(Channel channel) {
        super(channel);
    }

    @Override
    void step(boolean last) throws InterruptedException {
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
