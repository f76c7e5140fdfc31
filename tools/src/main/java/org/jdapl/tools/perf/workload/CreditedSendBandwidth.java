package org.jdapl.tools.perf.workload;

/**
 * {@link SendBandwidth} for an adapter on which a send that finds no receive ends the connection. The server sends a
 * credit each time that it has replaced half of its receives.
 */
final class CreditedSendBandwidth extends SendBandwidth {
    private static final int RECEIVES_PER_CREDIT = Buffers.WINDOW / 2;

    private int peersReceives = Buffers.WINDOW;
    private int replaced;

    CreditedSendBandwidth(PerfConnection connection) {
        super(connection);
        connection.allowCredits();
    }

    @Override
    public void step(boolean last) throws InterruptedException {
        if (peersReceives == 0) {
            connection.awaitMessage();
            connection.postReceive();
            peersReceives = RECEIVES_PER_CREDIT;
        }
        peersReceives--;
        super.step(last);
    }

    @Override
    void serveStep() throws InterruptedException {
        super.serveStep();
        if (++replaced == RECEIVES_PER_CREDIT) {
            replaced = 0;
            connection.sendCredit();
        }
    }
}
