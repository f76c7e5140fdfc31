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
            {"dapltest --help", 0, "-T=TEST"},
            {"dapltest -T F -f hwconn case0", 2, "tests DAT's C binding"},
            {"dapltest -T X", 2, "'-T'"},
            {"dapltest -f /none", 2, "cannot read the script file: /none"},
            {"dapltest -s h client SR server SR", 2, "-s is for -T T or P or Q, and not for -T S, the default"},
            {"dapltest -P ofa-v2-scif0", 2, "-D names the entry"},
            {"dapltest -T L --pair", 2, "--pair is for"},
            {"dapltest -T L limit_x", 2, "'limit_x' is not the name of a limit"},
            {"dapltest -T L -m 0", 2, "from 1 to 1000000"},
            {"dapltest -T Q", 2, "needs the server's host"},
            {"dapltest -T Q -s h RW", 2, "takes no operations"},
            {"dapltest -T Q -s h --pair", 2, "takes no -s"},
            {"dapltest -T Q -s h:7 -n 8", 2, "-s has the port 7, but -n is 8"},
            {"dapltest -T Q -s h -n 0", 2, "-n must be at least 1"},
            {"dapltest -T T -s h", 2, "needs operations"},
            {"dapltest -T T -s h client SR client RW", 2, "must include a 'client SR' and a 'server SR'"},
            {"dapltest -T T -s h -V RW", 2, "expected client or server, but found 'RW'"},
            {"dapltest -T T -s h -V client", 2, "expected the kind of an operation (SR, RW or RR), but found nothing"},
            {"dapltest -T T -s h -V client RW 0", 2, "a segment size must be from 1"},
            {"dapltest -T T -s h -V client RW 8 0", 2, "a number of segments must be from 1"},
            {"dapltest -T T -s h -V client RW 4,096", 2, "'4,096' is not a size"},
            {"dapltest -T T -s h -V client RW -f", 2, "-f is only for SR"},
            {"dapltest -T T -s h client SR -f server SR", 2, "-f comes in pairs"},
            {"dapltest -T T -s h server SR -f client SR -f", 2, "-f comes in pairs"},
            {"dapltest -T T -s h -V -i 0", 2, "the iterations (-i) must be from 1"},
            {"dapltest -T T -s h -V -t 33 -w 32", 2, "must be from 1 to 1024, not 1056"},
            {"dapltest -T T -s h -V" + " client RW".repeat(98), 2, "with the three that -V adds, must be from 1 to 100"
            },
            {"dapltest -T P -s h SR", 2, "takes RW or RR, not SR"},
            {"dapltest -T P -s h RW RR", 2, "expected only one operation"},
            {"dapltest -T P -s h -p 0 RW", 2, "the pipeline (-p) must be from 1"},
            {"dapltest -T P -s h -m x RW", 2, "-m must be b (blocking) or p (polling)"},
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
