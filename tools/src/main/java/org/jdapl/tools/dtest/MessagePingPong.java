package org.jdapl.tools.dtest;

import org.jdapl.tools.pair.DataPattern;

/**
 * The 100 messages each way that end the default mode. C defines only the first byte of a message. Our messages
 * continue with the round number and with bytes that both sides know, so that a jdapl peer can check every byte.
 */
final class MessagePingPong {
    private static final int MARK = 0;
    private static final int ROUND = 1;
    private static final int BODY = 2;
    private static final long SEED = 45_248;
    private static final String WHAT = "a message";

    private final DtestConnection connection;
    private final Role role;
    private final DtestReport report;
    private final int size;

    MessagePingPong(DtestConnection connection, DtestOptions options, Role role, DtestReport report) {
        this.connection = connection;
        this.role = role;
        this.report = report;
        size = options.size();
    }

    /** Only one message is ever under way, so all the receives share the target. */
    void postReceives() {
        clearTarget();
        for (int i = 0; i < DtestResources.MESSAGES; i++) {
            connection.postMessageReceive();
        }
    }

    void run() throws InterruptedException {
        DataPattern.fillRandom(connection.source, size, SEED);
        connection.source.putByte(MARK, role.messageMark);
        long start = 0;
        for (int round = 1; round <= DtestResources.MESSAGES; round++) {
            if (role == Role.CLIENT) {
                send(round);
            }
            connection.awaitMessage();
            if (round == 1) {
                // The clock starts here, as in C, whose first message comes after a sleep of one second.
                start = System.nanoTime();
            }
            check(round);
            clearTarget();
            if (role == Role.SERVER) {
                send(round);
            }
        }
        report.pingPong("Message", DtestResources.MESSAGES, size, System.nanoTime() - start);
    }

    private void send(int round) {
        if (size > ROUND) {
            connection.source.putByte(ROUND, (byte) round);
        }
        connection.sendMessage();
    }

    private void check(int round) {
        DataPattern.requireByte(WHAT, role.peer().messageMark, connection.target, MARK);
        if (connection.peerIsJdapl() && size > ROUND) {
            DataPattern.requireByte(WHAT, (byte) round, connection.target, ROUND);
            DataPattern.requireEqual(WHAT, connection.source, connection.target, BODY, size - BODY);
        }
    }

    /** Clears the target, so that the remains of one message cannot pass for the next message. */
    private void clearTarget() {
        connection.target.fill(0, size, (byte) 0);
    }
}
