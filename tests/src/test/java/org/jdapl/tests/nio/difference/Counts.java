package org.jdapl.tests.nio.difference;

import org.jdapl.nio.NioMXBean;

/** A provider's counters at one moment, or their growth. Each end of a connection counts. */
record Counts(long moved, long movedSent, long movedReceived, long tcpSent, long tcpReceived) {
    static Counts of(Route route) {
        if (route == Route.JDK) {
            return new Counts(0, 0, 0, 0, 0);
        }
        NioMXBean counters = route.counters();
        return new Counts(
                counters.getMoved(),
                counters.getMovedBytesSent(),
                counters.getMovedBytesReceived(),
                counters.getTcpBytesSent(),
                counters.getTcpBytesReceived());
    }

    Counts since(Counts start) {
        return new Counts(
                moved - start.moved,
                movedSent - start.movedSent,
                movedReceived - start.movedReceived,
                tcpSent - start.tcpSent,
                tcpReceived - start.tcpReceived);
    }
}
