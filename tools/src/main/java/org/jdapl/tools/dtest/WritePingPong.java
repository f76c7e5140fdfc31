package org.jdapl.tools.dtest;

import java.util.List;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.tools.pair.DataPattern;

/**
 * {@code -W} and {@code -D}: each side spins until the last byte of the peer's write shows the round.
 *
 * <p>Both sources change in step, in C too, so what arrives must equal this side's own source.
 */
final class WritePingPong {
    private static final byte[] FILLERS = {0x00, (byte) 0xff, 0x55, (byte) 0xaa};

    /** The rounds cycle through the fillers and then one pattern of random bytes. */
    private static final int PATTERNS = FILLERS.length + 1;

    private static final String WHAT = "a write of the ping-pong";

    private final DtestConnection connection;
    private final DtestOptions options;
    private final Role role;
    private final DtestReport report;

    WritePingPong(DtestConnection connection, DtestOptions options, Role role, DtestReport report) {
        this.connection = connection;
        this.options = options;
        this.role = role;
        this.report = report;
    }

    void run() throws InterruptedException {
        List<Integer> lengths = options.lengths();
        resetRound(lengths.get(0));
        connection.open();
        for (int i = 0; i < lengths.size(); i++) {
            int length = lengths.get(i);
            int nextLength = i + 1 < lengths.size() ? lengths.get(i + 1) : 0;
            long start = System.nanoTime();
            for (int done = 0; done < options.burst; done++) {
                if (role == Role.CLIENT) {
                    ping(length, done + 1, nextLength);
                } else {
                    pong(length, done + 1, nextLength);
                }
            }
            report.pingPong("RDMA write", options.burst, length, System.nanoTime() - start);
        }
    }

    private void ping(int length, int round, int nextLength) throws InterruptedException {
        if (options.dataCheck) {
            int pattern = (round - 1) % PATTERNS;
            if (pattern < FILLERS.length) {
                connection.source.fill(0, length - 1, FILLERS[pattern]);
            } else {
                DataPattern.fillRandom(connection.source, length - 1, round);
            }
        }
        connection.source.putByte(length - 1, (byte) round);
        connection.write(length);
        awaitRound(length, round);
        if (options.dataCheck || round == options.burst) {
            DataPattern.requireEqual(WHAT, connection.source, connection.target, 0, length);
        }
        if (round == options.burst && nextLength > 0) {
            resetRound(nextLength);
        }
    }

    private void pong(int length, int round, int nextLength) throws InterruptedException {
        awaitRound(length, round);
        connection.source.putByte(length - 1, (byte) round);
        if (options.dataCheck) {
            int pattern = (round - 1) % PATTERNS;
            if (pattern < FILLERS.length) {
                BufferPattern.of(FILLERS[pattern]).check(WHAT, connection.target, length - 1);
            }
            connection.source.put(0, connection.target, 0, length - 1);
        } else if (round == options.burst) {
            DataPattern.requireEqual(WHAT, connection.source, connection.target, 0, length);
        }
        if (round < options.burst) {
            connection.write(length);
        } else if (nextLength > 0) {
            resetRound(nextLength);
            connection.write(length);
        } else {
            // The client disconnects when it sees this write, which may flush the write's completion.
            connection.postWrite(length, CompletionFlags.SUPPRESS);
        }
    }

    /**
     * Clears what earlier lengths left in the last byte of this length. This is safe only while the peer waits for our
     * write.
     */
    private void resetRound(int length) {
        connection.target.putByte(length - 1, (byte) 0);
    }

    private void awaitRound(int length, int round) throws InterruptedException {
        byte seen = connection.awaitChange(length - 1, (byte) (round - 1));
        if (seen != (byte) round) {
            throw DataPattern.wrongByte(WHAT, length - 1, (byte) round, seen);
        }
    }
}
