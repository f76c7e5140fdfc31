package org.jdapl.tools.cli;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.jdapl.tools.dtest.common.DtestOutput;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Text from elsewhere cannot move the cursor, hide or forge a line. */
public class TextTest {
    private static final String FORGED = "a\033[2J\nPASSED";
    private static final String SHOWN = "a\\u001b[2J\\nPASSED";

    @DataProvider
    public Object[][] codePoints() {
        return new Object[][] {
            {0x0d, "\\u000d"},
            {0x7f, "\\u007f"},
            {0x9b, "\\u009b"},
            {0x2028, "\\u2028"},
            {0x2029, "\\u2029"},
            {0x202e, "\\u202e"},
            {0xd800, "\\ud800"},
            {0xe0041, "\\udb40\\udc41"},
            {0xe9, Character.toString(0xe9)},
            {0x1f600, Character.toString(0x1f600)},
        };
    }

    @Test(dataProvider = "codePoints")
    public void onlyWhatCannotBeSeenIsEscapedAndOnlyOnce(int codePoint, String shown) {
        assertEquals(Text.printable("<" + Character.toString(codePoint) + ">"), "<" + shown + ">");
        assertEquals(Text.printable(shown), shown);
    }

    @Test
    public void linesAndTestOutputAreEscaped() {
        StringWriter out = new StringWriter();
        Text.printLines(new PrintWriter(out), List.of(FORGED));
        new DtestOutput(new PrintWriter(out), true).trace(FORGED);
        assertEquals(out.toString(), SHOWN + "\n " + SHOWN + "\n");
    }

    @Test
    public void aFailureIsEscaped() {
        assertEquals(reportOf(new CommandException(FORGED)), "jdapl: " + SHOWN + "\n");
    }

    @Test
    public void aStackTraceIsEscapedAndKeepsItsLayout() {
        Exception fault = new IllegalStateException(FORGED, new CommandException(FORGED));
        fault.addSuppressed(new CommandException(FORGED));
        String trace = reportOf(fault);
        String failure = CommandException.class.getName() + ": " + SHOWN;
        assertTrue(trace.startsWith("java.lang.IllegalStateException: " + SHOWN + "\n\tat "), trace);
        assertTrue(trace.contains("\n\tSuppressed: " + failure + "\n\t\t"), trace);
        assertTrue(trace.contains("\nCaused by: " + failure + "\n\t"), trace);
    }

    private static String reportOf(Exception failure) {
        StringWriter err = new StringWriter();
        ErrorReport.failure(new CommandLine(CommandSpec.create().name("jdapl")).setErr(new PrintWriter(err)), failure);
        return err.toString();
    }
}
