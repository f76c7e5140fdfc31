package org.jdapl.tools.dtest;

import static org.testng.Assert.assertEquals;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.testng.annotations.Test;

public class DtestReportTest {
    @Test
    public void aTracedTextCannotForgeAVerdict() {
        StringWriter out = new StringWriter();
        new DtestReport(new PrintWriter(out), Role.SERVER, true).trace("a\033[2J\nPASSED");
        assertEquals(out.toString(), ProcessHandle.current().pid() + " a\\u001b[2J\\nPASSED\n");
    }
}
