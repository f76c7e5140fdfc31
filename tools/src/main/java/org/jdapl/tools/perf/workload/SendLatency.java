package org.jdapl.tools.perf.workload;

/** A ping-pong of messages. Each side replaces a receive while its own message is on the way. */
final class SendLatency extends Workload {
    SendLatency(PerfConnection connection) {
        super(connection);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        connection.send(false);
        connection.postReceive();
        connection.awaitMessage();
    }

    @Override
    void serveStep() throws InterruptedException {
        connection.awaitMessage();
        connection.send(false);
        connection.postReceive();
    }
}
