package org.jdapl.tools.dtest.common;

import java.io.PrintWriter;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tools.cli.Text;

/** The standard output of a test. A line may hold text from the peer, so each line is escaped. */
public class DtestOutput {
    private final PrintWriter out;
    private final String prefix;
    private final boolean verbose;

    /** Starts each line with a blank, as C's dtestcm and dtestsrq do. */
    public DtestOutput(PrintWriter out, boolean verbose) {
        this(out, " ", verbose);
    }

    protected DtestOutput(PrintWriter out, String prefix, boolean verbose) {
        this.out = out;
        this.prefix = prefix;
        this.verbose = verbose;
    }

    public final void say(String line) {
        print(prefix + line);
    }

    /** Prints a line only with {@code -v}. */
    public final void trace(String line) {
        if (verbose) {
            say(line);
        }
    }

    /** Prints the adapter's address, and with {@code -v} its provider-specific attributes. */
    public final void describe(InterfaceAdapter adapter) {
        say("Local Address " + adapter.address());
        adapter.attributes().named().forEach((name, value) -> trace(name + " = " + value));
    }

    /** Prints a line without the prefix. */
    protected final void print(String line) {
        Text.printLine(out, line);
    }
}
