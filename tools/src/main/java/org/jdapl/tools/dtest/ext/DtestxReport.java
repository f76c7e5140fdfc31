package org.jdapl.tools.dtest.ext;

import java.io.PrintWriter;
import org.jdapl.dat.Counters;
import org.jdapl.tools.dtest.common.DtestOutput;

/** The output of dtestx. Scripts read the PASSED and FAILED lines, so those lines are as C prints them. */
final class DtestxReport extends DtestOutput {
    DtestxReport(PrintWriter out, boolean verbose) {
        super(out, "", verbose);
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
