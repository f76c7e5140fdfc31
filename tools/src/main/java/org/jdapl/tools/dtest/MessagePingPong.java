package org.jdapl.tools.dtest;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tools.pair.DataPattern;

/**
 * The 100 messages each way that end the default mode. C defines only the first byte of a message. Our messages
 * continue with the round number and with bytes that both sides know, so that a jdapl peer can check every byte.
 *
 * <p>The check is left out of the time. So that neither side waits for the other's check, both check at once, after the
 * answer has arrived. The next message may come meanwhile, so the messages alternate between two targets.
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
    private final List<LocalMemoryRegion> targets = new ArrayList<>();

    MessagePingPong(DtestConnection connection, DtestOptions options, Role role, DtestReport report) {
        this.connection = connection;
        this.role = role;
        this.report = report;
        size = options.size();
    }

    void postReceives() {
        targets.add(connection.target);
        // Of C's messages only the first byte is checked, and at once.
        targets.add(connection.peerIsJdapl() ? connection.allocateSecondTarget() : connection.target);
        targets.forEach(target -> target.fill(0, size, (byte) 0));
        for (int round = 1; round <= DtestResources.MESSAGES; round++) {
            connection.postMessageReceive(targetOf(round));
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
            checkMark(round);
            if (role == Role.SERVER) {
                send(round);
            }
            if (connection.peerIsJdapl()) {
                long checkStart = System.nanoTime();
                checkBody(round);
                start += System.nanoTime() - checkStart;
            }
        }
        report.pingPong("Message", DtestResources.MESSAGES, size, System.nanoTime() - start);
    }

    private void send(int round) throws InterruptedException {
        if (size > ROUND) {
            connection.source.putByte(ROUND, (byte) round);
        }
        // The client disconnects when it has the last answer, which may flush that answer's completion.
        if (role == Role.SERVER && connection.peerIsJdapl() && round < DtestResources.MESSAGES) {
            connection.sendMessageAndWait();
        } else {
            connection.sendMessage();
        }
    }

    // Each check clears what it has checked, so that the remains of one message cannot pass for a later message.

    private void checkMark(int round) {
        DataPattern.requireByte(WHAT, role.peer().messageMark, targetOf(round), MARK);
        targetOf(round).putByte(MARK, (byte) 0);
    }

    private void checkBody(int round) {
        if (size > ROUND) {
            DataPattern.requireByte(WHAT, (byte) round, targetOf(round), ROUND);
            DataPattern.requireEqual(WHAT, connection.source, targetOf(round), BODY, size - BODY);
            targetOf(round).fill(0, size, (byte) 0);
        }
    }

    private LocalMemoryRegion targetOf(int round) {
        return targets.get((round - 1) % targets.size());
    }
}
