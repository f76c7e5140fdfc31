package org.jdapl.tools.dtest;

import org.jdapl.dat.LocalMemoryRegion;

/**
 * The RDMA reads of the default mode.
 *
 * <p>C sends the triplet that allows the reads before it puts the text into its target, so a quick peer reads too
 * early. We advertise the source instead, which is ready before the triplet is sent, and we repeat a read that reached
 * a C peer too early.
 */
final class ReadPhase {
    private final DtestConnection connection;
    private final DtestOptions options;
    private final Role role;
    private final DtestReport report;

    ReadPhase(DtestConnection connection, DtestOptions options, Role role, DtestReport report) {
        this.connection = connection;
        this.options = options;
        this.role = role;
        this.report = report;
    }

    /** Fills the source with the contents that C's target would have, and returns the source. */
    LocalMemoryRegion prepareReadSource() {
        BufferPattern.readSource(role, options).writeTo(connection.source);
        return connection.source;
    }

    void run() throws InterruptedException {
        BufferPattern expected = BufferPattern.readSource(role.peer(), options);
        BufferPattern earlier = BufferPattern.afterWrites(role.peer(), options);
        long total = 0;
        for (int done = 0; done < DtestResources.READS; ) {
            boolean peerIsReady = connection.peerIsJdapl() || connection.hasMessage();
            connection.target.fill(0, options.size(), (byte) 0);
            long start = System.nanoTime();
            connection.read();
            long nanos = System.nanoTime() - start;
            if (peerIsReady || !expected.isStillReplacing(earlier, connection.target)) {
                expected.check("an RDMA read", connection.target, options.size());
                total += nanos;
                done++;
            }
        }
        report.contents("RCV RDMA read", connection.target, "");
        if (options.timings) {
            report.reads(DtestResources.READS, total, connection.takePolls());
        }
    }

    /** Returns once the peer has read too, which frees the source. */
    void finish() throws InterruptedException {
        connection.sendTriplet(connection.source);
        connection.awaitTriplet();
    }
}
