package org.jdapl.internal.nio.move;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jdapl.internal.common.config.Escaping;
import org.jdapl.internal.nio.stream.ByteCounts;
import org.jdapl.nio.NioMXBean;

/** Adds up the connections when it is asked, so that the data path shares no counter. */
final class MoveCounters implements NioMXBean {
    @GuardedBy("this")
    private final List<ConnectionEnd> open = new ArrayList<>();

    @GuardedBy("this")
    private final Map<Reason, Long> closedByReason = new EnumMap<>(Reason.class);

    @GuardedBy("this")
    private ByteCounts ofClosed = ByteCounts.NONE;

    @GuardedBy("this")
    private String problem = "";

    @Override
    public long getMoved() {
        return byReason().getOrDefault(Reason.MOVED, 0L);
    }

    @Override
    public long getNotMoved() {
        return getReasons().values().stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public Map<String, Long> getReasons() {
        Map<String, Long> reasons = new LinkedHashMap<>();
        byReason().forEach((reason, count) -> reasons.put(reason.name(), count));
        reasons.remove(Reason.MOVED.name());
        return reasons;
    }

    @Override
    public long getMovedBytesSent() {
        return bytes().movedSent();
    }

    @Override
    public long getMovedBytesReceived() {
        return bytes().movedReceived();
    }

    @Override
    public long getTcpBytesSent() {
        return bytes().tcpSent();
    }

    @Override
    public long getTcpBytesReceived() {
        return bytes().tcpReceived();
    }

    @Override
    public synchronized String getProblem() {
        return problem;
    }

    /** Returns the summary that is printed at exit. */
    @Override
    public synchronized String toString() {
        ByteCounts bytes = bytes();
        return "moved=" + getMoved() + " notMoved=" + getNotMoved() + " movedSent=" + bytes.movedSent()
                + " movedReceived=" + bytes.movedReceived() + " tcpSent=" + bytes.tcpSent() + " tcpReceived="
                + bytes.tcpReceived() + " reasons=" + getReasons()
                + (problem.isEmpty() ? "" : " problem: " + Escaping.escape(problem));
    }

    /** Tells whether the problem is a new one. */
    synchronized boolean setProblem(String latest) {
        boolean isNew = !latest.equals(problem);
        problem = latest;
        return isNew;
    }

    synchronized void opened(ConnectionEnd end) {
        end.index = open.size();
        open.add(end);
    }

    synchronized void closed(ConnectionEnd end) {
        ConnectionEnd last = open.remove(open.size() - 1);
        if (last != end) {
            last.index = end.index;
            open.set(end.index, last);
        }
        // A move that has not finished by now never will.
        Reason reason = end.reason();
        closedByReason.merge(reason == Reason.PENDING ? Reason.SHORT : reason, 1L, Long::sum);
        ofClosed = ofClosed.plus(end.stream.counts());
    }

    private synchronized Map<Reason, Long> byReason() {
        Map<Reason, Long> counts = new EnumMap<>(closedByReason);
        open.forEach(end -> counts.merge(end.reason(), 1L, Long::sum));
        return counts;
    }

    private synchronized ByteCounts bytes() {
        return open.stream().map(end -> end.stream.counts()).reduce(ofClosed, ByteCounts::plus);
    }
}
