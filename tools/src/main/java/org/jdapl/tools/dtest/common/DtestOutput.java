package org.jdapl.tools.dtest.common;

import java.io.PrintWriter;
import org.jdapl.tools.cli.Text;

/** Standard output in the manner of C's dtestcm and dtestsrq, whose lines start with a blank. */
public record DtestOutput(PrintWriter out, boolean verbose) {
    public void say(String line) {
        Text.printLine(out, " " + line);
    }

    public void trace(String line) {
        if (verbose) {
            say(line);
        }
    }
}
