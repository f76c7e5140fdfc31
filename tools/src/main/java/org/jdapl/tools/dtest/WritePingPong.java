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

    /** The fillers, and then random bytes. */
    private static final int PATTERNS = FILLERS.length + 1;

    private static final String WHAT = "a write of the ping-pong";

    private final DtestConnection link;
    private final DtestOptions flags;
    private final Role role;
    private final DtestReport report;

    WritePingPong(DtestConnection link, DtestOptions flags, Role role, DtestReport report) {
        this.link = link;
        this.flags = flags;
        this.role = role;
        this.report = report;
    }

    void run() throws InterruptedException {
        List<Integer> lengths = flags.lengths();
        resetRound(lengths.get(0));
        link.open();
        for (int i = 0; i < lengths.size(); i++) {
            int length = lengths.get(i);
            int nextLength = i + 1 < lengths.size() ? lengths.get(i + 1) : 0;
            long start = System.nanoTime();
            for (int done = 0; done < flags.burst; done++) {
                if (role == Role.CLIENT) {
                    ping(length, done + 1, nextLength);
                } else {
                    pong(length, done + 1, nextLength);
                }
            }
            report.pingPong("RDMA write", flags.burst, length, System.nanoTime() - start);
        }
    }

    private void ping(int length, int round, int nextLength) throws InterruptedException {
        if (flags.dataCheck) {
            int pattern = (round - 1) % PATTERNS;
            if (pattern < FILLERS.length) {
                link.source.fill(0, length - 1, FILLERS[pattern]);
            } else {
                DataPattern.fillRandom(link.source, length - 1, round);
            }
        }
        link.source.putByte(length - 1, (byte) round);
        link.write(length);
        awaitRound(length, round);
        if (flags.dataCheck || round == flags.burst) {
            DataPattern.requireEqual(WHAT, link.source, link.target, 0, length);
        }
        if (round == flags.burst && nextLength > 0) {
            resetRound(nextLength);
        }
    }

    private void pong(int length, int round, int nextLength) throws InterruptedException {
        awaitRound(length, round);
        link.source.putByte(length - 1, (byte) round);
        if (flags.dataCheck) {
            int pattern = (round - 1) % PATTERNS;
            if (pattern < FILLERS.length) {
                BufferPattern.of(FILLERS[pattern]).check(WHAT, link.target, length - 1);
            }
            link.source.put(0, link.target, 0, length - 1);
        } else if (round == flags.burst) {
            DataPattern.requireEqual(WHAT, link.source, link.target, 0, length);
        }
        if (round < flags.burst) {
            link.write(length);
        } else if (nextLength > 0) {
            resetRound(nextLength);
            link.write(length);
        } else {
            // The client disconnects when it sees this, which may flush the completion.
            link.postWrite(length, CompletionFlags.SUPPRESS);
        }
    }

    /** Clears what earlier lengths left in the last byte of this one. Safe only while the peer waits for us. */
    private void resetRound(int length) {
        link.target.putByte(length - 1, (byte) 0);
    }

    private void awaitRound(int length, int round) throws InterruptedException {
        byte seen = link.awaitChange(length - 1, (byte) (round - 1));
        if (seen != (byte) round) {
            throw DataPattern.wrongByte(WHAT, length - 1, (byte) round, seen);
        }
    }
}
