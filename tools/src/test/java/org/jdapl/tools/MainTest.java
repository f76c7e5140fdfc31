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
            {"dtest -d -1", 2, "-d must be at least 0"},
            {"dtest -a", 2, "need -W or -D"},
            {"dtest -W -b 8 -i 9", 2, "-i must be at most 8"},
            {"dtest -h", 2, "HOST"},
            {"dtest --pair -h localhost", 2, "takes no -h"},
            {"dtest --port 65536", 2, "--port must be at most 65535"},
            {"perf --test send", 2, "send-lat"},
            {"perf --size 2G", 2, "not a size below 2G"},
            {"perf --size -1", 2, "not a size"},
            {"perf --test write-lat --size 0", 2, "--size must be at least 1"},
            {"perf --iterations 0", 2, "--iterations must be at least 1"},
            {"perf --iterations 5 --duration 1", 2, "not both"},
            {"perf --duration NaN", 2, "--duration must be above 0"},
            {"info --generate --json", 2, "takes no other option"},
            {"doctor --help", 0, "--timeout"},
            {"doctor --timeout 0", 2, "--timeout must be at least 1"},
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
