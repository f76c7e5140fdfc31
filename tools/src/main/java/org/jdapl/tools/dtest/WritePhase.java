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

    private final DtestConnection link;
    private final DtestOptions flags;
    private final Role role;
    private final DtestReport report;
    private final int size;

    WritePhase(DtestConnection link, DtestOptions flags, Role role, DtestReport report) {
        this.link = link;
        this.flags = flags;
        this.role = role;
        this.report = report;
        size = flags.size();
    }

    void endingWithTriplet() throws InterruptedException {
        endingWithTriplet(() -> link.target);
    }

    /** Writes, then sends the triplet of the buffer that {@code offer} gives once the source is free. */
    void endingWithTriplet(Supplier<LocalMemoryRegion> offer) throws InterruptedException {
        BufferPattern.write(role).writeTextTo(link.source);
        long start = start();
        if (role.writes(flags)) {
            for (int i = 1; i < flags.burst; i++) {
                link.write(size);
            }
            link.writeAndWait(size);
        }
        BufferPattern expected = BufferPattern.afterWrites(role, flags);
        boolean seenEarly = serverMaySpoilItsText() && awaitArrival(expected);
        if (seenEarly) {
            report.contents("RDMA write", link.target, "");
        }
        exchangeTriplets(offer.get());
        reportTimeSince(start);
        if (role.peer().writes(flags) && !seenEarly) {
            report.contents("RDMA write", link.target, "");
        }
        if (seenEarly && !link.peerIsJdapl()) {
            expected.checkPastText(WHAT, link.target, size);
        } else {
            expected.check(WHAT, link.target, size);
        }
    }

    /**
     * Once C's server has our triplet it puts another text in its source, though its last write may still be under way if
     * that one was not signalled. So the text is checked before the triplet leaves.
     */
    private boolean serverMaySpoilItsText() {
        return role == Role.CLIENT
                && role.peer().writes(flags)
                && flags.burst % Math.min(flags.signalRate, flags.burst) != 0;
    }

    /** Gives up after a while, and leaves the verdict to the usual check. */
    private boolean awaitArrival(BufferPattern expected) {
        long start = System.nanoTime();
        for (long spins = 0; !expected.hasArrived(link.target, size); spins++) {
            if (SpinWait.pause(spins) && System.nanoTime() - start > ARRIVAL_NANOS) {
                return false;
            }
        }
        return true;
    }

    void endingWithImmediate() throws InterruptedException {
        long start = start();
        if (role.writes(flags)) {
            // As in C, the source changes under writes that may be in flight. Only the last one's bytes are defined.
            for (int done = 0; done < flags.burst; done++) {
                BufferPattern.countedWrite(role, done + 1).writeTextTo(link.source);
                link.source.putByte(size - 1, (byte) done);
                if (done + 1 < flags.burst) {
                    link.write(size);
                } else {
                    link.writeWithImmediate();
                }
            }
        }
        if (role.peer().writes(flags)) {
            link.awaitImmediate();
        }
        reportTimeSince(start);
        if (role.peer().writes(flags)) {
            report.contents("RDMA write", link.target, " last byte=" + link.target.getByte(size - 1));
            BufferPattern.countedWrite(role.peer(), flags.burst).check(WHAT, link.target, size - 1);
            DataPattern.requireByte(WHAT, (byte) (flags.burst - 1), link.target, size - 1);
        }
        // After the check, so that the writer of wrong data fails too.
        exchangeTriplets(link.target);
    }

    private long start() {
        link.takePolls();
        return System.nanoTime();
    }

    private void exchangeTriplets(LocalMemoryRegion offer) throws InterruptedException {
        if (role == Role.CLIENT) {
            link.sendTriplet(offer);
            link.awaitTriplet();
        } else {
            link.awaitTriplet();
            link.sendTriplet(offer);
        }
    }

    private void reportTimeSince(long start) {
        long nanos = System.nanoTime() - start;
        if (role.writes(flags)) {
            report.writes(flags.oneWay, flags.burst, size, nanos, link.takePolls());
        }
    }
}
