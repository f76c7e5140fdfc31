package org.jdapl.tests.nio.peers;

import java.io.Serializable;
import java.nio.channels.spi.SelectorProvider;
import java.util.Map;
import java.util.TreeMap;
import org.jdapl.nio.JdaplSelectorProvider;
import org.jdapl.nio.NioMXBean;

/** The counters of a process's provider at one time. */
record Counts(
        long moved,
        long movedSent,
        long movedReceived,
        long tcpSent,
        long tcpReceived,
        Map<String, Long> reasons,
        String problem)
        implements Serializable {
    static Counts now() {
        NioMXBean counters = ((JdaplSelectorProvider) SelectorProvider.provider()).counters();
        return new Counts(
                counters.getMoved(),
                counters.getMovedBytesSent(),
                counters.getMovedBytesReceived(),
                counters.getTcpBytesSent(),
                counters.getTcpBytesReceived(),
                new TreeMap<>(counters.getReasons()),
                counters.getProblem());
    }

    long movedBytes() {
        return movedSent + movedReceived;
    }

    long tcpBytes() {
        return tcpSent + tcpReceived;
    }
}
