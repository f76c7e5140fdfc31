package org.jdapl.tools.perf;

/** A ping-pong of messages. Each side replaces a receive while its own message is on the way. */
final class SendLatency extends Workload {
    SendLatency(Channel channel) {
        super(channel);
    }

    @Override
    void step(boolean last) throws InterruptedException {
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
