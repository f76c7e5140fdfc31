package org.jdapl.tools.dtest;

import org.jdapl.dat.LocalMemoryRegion;

/**
 * The RDMA reads of the default mode.
 *
 * <p>C puts the text to be read into its target only after the triplet that invites the reads, so a quick peer reads
 * too early. We offer the source instead, which is ready before the triplet leaves, and repeat an early read of C's.
 */
final class ReadPhase {
    private final DtestConnection link;
    private final DtestOptions flags;
    private final Role role;
    private final DtestReport report;

    ReadPhase(DtestConnection link, DtestOptions flags, Role role, DtestReport report) {
        this.link = link;
        this.flags = flags;
        this.role = role;
        this.report = report;
    }

    /** Gives the source the contents that C's target would have, and returns it. */
    LocalMemoryRegion offer() {
        BufferPattern.offer(role, flags).writeTo(link.source);
        return link.source;
    }

    void run() throws InterruptedException {
        BufferPattern expected = BufferPattern.offer(role.peer(), flags);
        BufferPattern earlier = BufferPattern.afterWrites(role.peer(), flags);
        long total = 0;
        for (int done = 0; done < DtestResources.READS; ) {
            boolean peerIsReady = link.peerIsJdapl() || link.hasMessage();
            link.target.fill(0, flags.size(), (byte) 0);
            long start = System.nanoTime();
            link.read();
            long nanos = System.nanoTime() - start;
            if (peerIsReady || !expected.isStillReplacing(earlier, link.target)) {
                expected.check("an RDMA read", link.target, flags.size());
                total += nanos;
                done++;
            }
        }
        report.contents("RCV RDMA read", link.target, "");
        if (flags.timings) {
            report.reads(DtestResources.READS, total, link.takePolls());
        }
    }

    /** Returns once the peer has read too, which frees the source. */
    void finish() throws InterruptedException {
        link.sendTriplet(link.source);
        link.awaitTriplet();
    }
}
