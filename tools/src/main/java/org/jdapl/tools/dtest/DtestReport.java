package org.jdapl.tools.dtest;

import java.io.PrintWriter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tools.cli.Text;

/** Standard output. Scripts read the verdict, the data lines and the figures, so those are as C prints them. */
final class DtestReport {
    private static final double NANOS_PER_MICRO = 1e3;
    private static final int LONGEST_STRING = 80;

    private final long pid = ProcessHandle.current().pid();
    private final PrintWriter out;
    private final Role role;
    private final boolean verbose;

    DtestReport(PrintWriter out, Role role, boolean verbose) {
        this.out = out;
        this.role = role;
        this.verbose = verbose;
    }

    void say(String line) {
        Text.printLine(out, pid + " " + line);
    }

    void trace(String line) {
        if (verbose) {
            say(line);
        }
    }

    /** Shows the string at the start of a buffer. */
    void contents(String name, LocalMemoryRegion buffer, String suffix) {
        byte[] start = new byte[(int) Math.min(LONGEST_STRING, buffer.length())];
        buffer.get(0, start);
        say(role + ": " + name + " buffer contains: " + Text.beforeNul(start).stripTrailing() + suffix);
    }

    void pingPong(String kind, int rounds, int length, long nanos) {
        double total = micros(nanos);
        double latency = total / rounds / 2;
        result(Text.format(
                "%s PingPong: (%d x %d) Total %6.2f us: latency %3.2f us, BW %4.2f MB/s",
                kind, rounds, length, total, latency, length / latency));
    }

    void writes(boolean oneWay, int burst, int length, long nanos, long polls) {
        long count = oneWay ? burst : 2L * burst;
        double total = micros(nanos);
        double each = total / (double) count;
        result(Text.format(
                "RDMA write (%s-direction): Total=%6.2f usec, itime=%6.2f us, poll=%d, %d x %d, %4.2f MB/sec",
                oneWay ? "uni" : "bi", total, each, polls, count, length, length / each));
    }

    void reads(int count, long nanos, long polls) {
        result(Text.format(
                "RDMA read:   Total=%10.2f usec,   %d bursts, itime=%10.2f usec, pc=%d",
                micros(nanos), count, micros(nanos) / count, polls));
    }

    void timing(String call, long nanos) {
        result(Text.format("%-11s%10.2f usec", call + ":", micros(nanos)));
    }

    void verdict(boolean passed) {
        result("DAPL Test Complete. " + (passed ? "PASSED" : "FAILED"));
    }

    private void result(String line) {
        out.println(pid + ": " + line);
    }

    private static double micros(long nanos) {
        return (double) nanos / NANOS_PER_MICRO;
    }
}
