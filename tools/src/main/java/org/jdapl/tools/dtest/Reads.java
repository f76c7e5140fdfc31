package org.jdapl.tools.dtest;

import org.jdapl.dat.LocalMemoryRegion;

/**
 * The RDMA reads of the default mode.
 *
 * <p>C puts the text to be read into its target only after the triplet that invites the reads, so a quick peer reads
 * too early. We offer the source instead, which is ready before the triplet leaves, and repeat an early read of C's.
 */
final class Reads {
    private final Link link;
    private final Flags flags;
    private final Role role;
    private final Report report;

    Reads(Link link, Flags flags, Role role, Report report) {
        this.link = link;
        this.flags = flags;
        this.role = role;
        this.report = report;
    }

    /** Gives the source the contents that C's target would have, and returns it. */
    LocalMemoryRegion offer() {
        Image.offer(role, flags).writeTo(link.source);
        return link.source;
    }

    void run() throws InterruptedException {
        Image expected = Image.offer(role.peer(), flags);
        Image earlier = Image.afterWrites(role.peer(), flags);
        long total = 0;
        for (int done = 0; done < Resources.READS; ) {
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
            report.reads(Resources.READS, total, link.takePolls());
        }
    }

    /** Returns once the peer has read too, which frees the source. */
    void finish() throws InterruptedException {
        link.sendTriplet(link.source);
        link.awaitTriplet();
    }
}
