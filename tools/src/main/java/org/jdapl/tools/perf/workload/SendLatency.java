package org.jdapl.tools.perf.workload;

/** A ping-pong of messages. Each side replaces a receive while its own message is on the way. */
public final class SendLatency extends Workload {
    public SendLatency(PerfConnection channel) {
        super(channel);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        channel.send(false);
        channel.postReceive();
        channel.awaitMessage();
    }

    @Override
    void answer() throws InterruptedException {
        channel.awaitMessage();
        channel.send(false);
        channel.postReceive();
    }
}
