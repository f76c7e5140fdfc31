package org.jdapl.tools.dtest.ext;

import static org.testng.Assert.assertEquals;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.testng.annotations.Test;

public class DtestxReportTest {
    @Test
    public void aTracedTextCannotForgeAVerdict() {
        StringWriter out = new StringWriter();
        new DtestxReport(new PrintWriter(out), true).trace("a\033[2J\nPASSED");
        assertEquals(out.toString(), "a\\u001b[2J\\nPASSED\n");
    }
}
