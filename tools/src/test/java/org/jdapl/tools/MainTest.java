package org.jdapl.tools;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Command lines that end before anything is opened. */
public class MainTest {
    @DataProvider
    public Object[][] lines() {
        return new Object[][] {
            {"--help", 0, "dtest"},
            {"dtest --help", 0, "-h=HOST"},
            {"dtest -U", 0, "-h=HOST"},
            {"perf --help", 0, "atomic-lat"},
            {"info --help", 0, "--names"},
            {"", 2, "Usage: jdapl"},
            {"dtset", 2, "jdapl dtest"},
            {"dtest -b 0", 2, "-b must be at least 1, not 0"},
            {"dtest -b many", 2, "'many'"},
            {"dtest -B 0", 2, "-B must be at least 1"},
            {"dtest -S 0", 2, "-S must be at least 1"},
            {"dtest -d -1", 2, "'-1' is not a duration"},
            {"dtest -a", 2, "need -W or -D"},
            {"dtest -b 2G", 2, "'2G' is not a size below 2G"},
            {"dtest -B 10k", 2, "'10k' is not a whole number"},
            {"dtest -B 4294967297", 2, "to 2147483647"},
            {"dtest -h localhost:7 --port 8", 2, "-h has the port 7, but --port is 8"},
            {"dtest -h http://localhost", 2, "'http://localhost' is not a host"},
            {"dtest --timeout 10ms", 2, "--timeout must be at least 1 s"},
            {"perf --size 4,096", 2, "separates sizes and not thousands"},
            {"proxy -k", 2, "SIGTERM"},
            {"proxy --config ~nobody/mpxyd.conf", 2, "home directory written out"},
            {"info --all -P x", 2, "not both"},
            {"dtest -h", 2, "HOST"},
            {"dtest --pair -h localhost", 2, "takes no -h"},
            {"dtest --port 65536", 2, "--port must be at most 65535"},
            {"perf --test send", 2, "send-lat"},
            {"perf --size 2G", 2, "not a size below 2G"},
            {"perf --size -1", 2, "not a size"},
            {"perf --test write-lat --size 0", 2, "--size must be at least 1"},
            {"perf --iterations 0", 2, "--iterations must be at least 1"},
            {"perf --iterations 5 --duration 1", 2, "not both"},
            {"perf --duration NaN", 2, "'NaN' is not a duration"},
            {"perf --duration 0ms", 2, "--duration must be above 0"},
            {"info --generate --json", 2, "takes no other option"},
            {"doctor --help", 0, "--timeout"},
            {"doctor --timeout 0", 2, "--timeout must be above 0"},
            {"info --names -P x", 2, "not both"},
        };
    }

    @Test(dataProvider = "lines")
    public void helpSucceedsAndAUsageErrorIsNamed(String line, int status, String expected) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int actual = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(line.isEmpty() ? new String[0] : line.split(" ", -1));
        String text = (status == 0 ? out : err).toString();
        assertEquals(actual, status, text);
        assertTrue(text.contains(expected), text);
        assertFalse(text.contains("\tat "), text);
        assertEquals((status == 0 ? err : out).toString(), "");
    }
}
