package org.jdapl.tools.dtest;

import static org.jdapl.tools.dtest.common.SetupTimings.micros;

import java.io.PrintWriter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dtest.common.DtestOutput;
import org.jdapl.tools.dtest.common.SetupTimings;

/**
 * The output of dtest. Scripts read the result, the data lines and the figures, so those lines are as C prints them.
 */
final class DtestReport extends DtestOutput {
    private static final int MAX_STRING_BYTES = 80;
    private static final long PID = ProcessHandle.current().pid();

    private final Role role;

    DtestReport(PrintWriter out, Role role, boolean verbose) {
        super(out, PID + " ", verbose);
        this.role = role;
    }

    /** Shows the string at the start of a buffer. */
    void contents(String name, LocalMemoryRegion buffer, String suffix) {
        byte[] start = new byte[(int) Math.min(MAX_STRING_BYTES, buffer.length())];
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

    void timings(SetupTimings timings) {
        timings.calls().forEach(call -> result(timings.sumLine(call)));
        result(timings.totalLine());
    }

    void verdict(boolean passed) {
        result("DAPL Test Complete. " + (passed ? "PASSED" : "FAILED"));
    }

    private void result(String line) {
        print(PID + ": " + line);
    }
}
