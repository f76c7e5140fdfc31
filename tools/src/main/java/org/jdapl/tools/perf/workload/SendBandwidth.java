package org.jdapl.tools.perf.workload;

/** A stream of messages from the client, a window at a time, into receives that share one buffer. */
sealed class SendBandwidth extends Workload permits CreditedSendBandwidth {
    SendBandwidth(PerfConnection connection) {
        super(connection);
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        connection.send(last);
        if (last) {
            connection.drain();
        }
    }

    @Override
    void serveStep() throws InterruptedException {
        connection.awaitMessage();
        connection.postReceive();
    }
}
