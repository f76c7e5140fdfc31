package org.jdapl.tools.dtest;

import org.jdapl.tools.pair.DataPattern;

/**
 * The 100 messages each way that end the default mode. C defines only their first byte. Ours go on with the round and
 * with bytes that both sides know, so that a peer of ours can check them all.
 */
final class MessagePingPong {
    private static final int MARK = 0;
    private static final int ROUND = 1;
    private static final int BODY = 2;
    private static final long SEED = 45_248;
    private static final String WHAT = "a message";

    private final DtestConnection link;
    private final Role role;
    private final DtestReport report;
    private final int size;

    MessagePingPong(DtestConnection link, DtestOptions flags, Role role, DtestReport report) {
        this.link = link;
        this.role = role;
        this.report = report;
        size = flags.size();
    }

    /** Only one message is ever under way, so all the receives share the target. */
    void postReceives() {
        clearTarget();
        for (int i = 0; i < DtestResources.MESSAGES; i++) {
            link.postMessageReceive();
        }
    }

    void run() throws InterruptedException {
        DataPattern.fillRandom(link.source, size, SEED);
        link.source.putByte(MARK, role.messageMark);
        long start = 0;
        for (int round = 1; round <= DtestResources.MESSAGES; round++) {
            if (role == Role.CLIENT) {
                send(round);
            }
            link.awaitMessage();
            if (round == 1) {
                // As in C, whose first message comes after a second's sleep.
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
            link.source.putByte(ROUND, (byte) round);
        }
        link.sendMessage();
    }

    private void check(int round) {
        DataPattern.requireByte(WHAT, role.peer().messageMark, link.target, MARK);
        if (link.peerIsJdapl() && size > ROUND) {
            DataPattern.requireByte(WHAT, (byte) round, link.target, ROUND);
            DataPattern.requireEqual(WHAT, link.source, link.target, BODY, size - BODY);
        }
    }

    /** So that what one message left cannot pass for the next. */
    private void clearTarget() {
        link.target.fill(0, size, (byte) 0);
    }
}
