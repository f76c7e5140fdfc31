package org.jdapl.tools.dtest.ext;

import java.io.PrintWriter;
import org.jdapl.dat.Counters;
import org.jdapl.tools.cli.Text;

/** Standard output. Scripts read the verdicts, so those are as C prints them. */
final class DtestxReport {
    private final PrintWriter out;
    private final boolean verbose;

    DtestxReport(PrintWriter out, boolean verbose) {
        this.out = out;
        this.verbose = verbose;
    }

    void say(String line) {
        Text.printLine(out, line);
    }

    void trace(String line) {
        if (verbose) {
            say(line);
        }
    }

    void phasePassed(String phase) {
        say(" " + phase + " test - PASSED");
    }

    void counters(String owner, Counters counters) {
        say(" " + owner + " Cntrs: " + counters);
    }

    void verdict(Mode mode, boolean passed) {
        say(" IB extension test - " + (mode.datagrams() ? "UD" : "immed/atomic") + " test "
                + (passed ? "PASSED" : "FAILED"));
    }
}
