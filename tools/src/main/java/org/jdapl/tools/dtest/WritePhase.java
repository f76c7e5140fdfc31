package org.jdapl.tools.dtest;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tools.pair.DataPattern;
import org.jdapl.tools.pair.SpinWait;

/** The stream of RDMA writes that opens the default mode, and is the whole of {@code -w}. */
final class WritePhase {
    private static final String WHAT = "the peer's RDMA write";
    private static final long ARRIVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final DtestConnection connection;
    private final DtestOptions options;
    private final Role role;
    private final DtestReport report;
    private final int size;

    WritePhase(DtestConnection connection, DtestOptions options, Role role, DtestReport report) {
        this.connection = connection;
        this.options = options;
        this.role = role;
        this.report = report;
        size = options.size();
    }

    void endingWithTriplet() throws InterruptedException {
        endingWithTriplet(() -> connection.target);
    }

    /** Writes, then sends the triplet of the buffer that {@code readSource} gives once the source is free. */
    void endingWithTriplet(Supplier<LocalMemoryRegion> readSource) throws InterruptedException {
        BufferPattern.write(role).writeTextTo(connection.source);
        long start = start();
        if (role.writes(options)) {
            for (int i = 1; i < options.burst; i++) {
                connection.write(size);
            }
            connection.writeAndWait(size);
        }
        BufferPattern expected = BufferPattern.afterWrites(role, options);
        boolean seenEarly = serverMayOverwriteText() && awaitArrival(expected);
        if (seenEarly) {
            report.contents("RDMA write", connection.target, "");
        }
        exchangeTriplets(readSource.get());
        reportTimeSince(start);
        if (role.peer().writes(options) && !seenEarly) {
            report.contents("RDMA write", connection.target, "");
        }
        if (seenEarly && !connection.peerIsJdapl()) {
            expected.checkPastText(WHAT, connection.target, size);
        } else {
            expected.check(WHAT, connection.target, size);
        }
    }

    /**
     * When C's server receives our triplet, it puts another text into its source, although its last write may still be
     * in flight if that write was unsignalled. The client therefore checks the text before it sends the triplet.
     */
    private boolean serverMayOverwriteText() {
        return role == Role.CLIENT
                && role.peer().writes(options)
                && options.burst % Math.min(options.signalRate, options.burst) != 0;
    }

    /** Returns false after a timeout, and leaves the error message to the usual check. */
    private boolean awaitArrival(BufferPattern expected) {
        long start = System.nanoTime();
        for (long spins = 0; !expected.hasArrived(connection.target, size); spins++) {
            if (SpinWait.pause(spins) && System.nanoTime() - start > ARRIVAL_NANOS) {
                return false;
            }
        }
        return true;
    }

    void endingWithImmediate() throws InterruptedException {
        long start = start();
        if (role.writes(options)) {
            // As in C, the source changes while writes may be in flight. Only the bytes of the last write are defined.
            for (int done = 0; done < options.burst; done++) {
                BufferPattern.countedWrite(role, done + 1).writeTextTo(connection.source);
                connection.source.putByte(size - 1, (byte) done);
                if (done + 1 < options.burst) {
                    connection.write(size);
                } else {
                    connection.writeWithImmediate();
                }
            }
        }
        if (role.peer().writes(options)) {
            connection.awaitImmediate();
        }
        reportTimeSince(start);
        if (role.peer().writes(options)) {
            report.contents("RDMA write", connection.target, " last byte=" + connection.target.getByte(size - 1));
            BufferPattern.countedWrite(role.peer(), options.burst).check(WHAT, connection.target, size - 1);
            DataPattern.requireByte(WHAT, (byte) (options.burst - 1), connection.target, size - 1);
        }
        // The triplets are exchanged after the check, so that the writer of wrong data fails too.
        exchangeTriplets(connection.target);
    }

    private long start() {
        connection.takePolls();
        return System.nanoTime();
    }

    private void exchangeTriplets(LocalMemoryRegion readSource) throws InterruptedException {
        if (role == Role.CLIENT) {
            connection.sendTriplet(readSource);
            connection.awaitTriplet();
        } else {
            connection.awaitTriplet();
            connection.sendTriplet(readSource);
        }
    }

    private void reportTimeSince(long start) {
        long nanos = System.nanoTime() - start;
        if (role.writes(options)) {
            report.writes(options.oneWay, options.burst, size, nanos, connection.takePolls());
        }
    }
}
