package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.ANYWHERE;
import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Flags work as people type them, and one that does not count as it was typed is named. */
public final class TypedFlagsTest {
    @DataProvider
    public Object[][] notes() {
        return new Object[][] {
            {"dtest -b 64 -b 1K", "-b is given 2 times; the last value is used: 1K"},
            {"dtest -c -p", "-p has no effect with -c"},
            {"dtest -u -w -W", "-u, -w have no effect with -W or -D"},
            {"dtest -S 5 -W", "-W and -D reset -S to 1, as in C; put -S after them"},
            {"dtest -W -b 8 -i 9", "-i is capped at -b, which is 8"},
            {"dtest -h localhost -s", "-h has no effect before -s"},
            {"dtestx -U 1001", "-U is capped at 1000, as in C"},
            {"dtestx -m", "-m has no effect without -u or -U"},
            {"dtestx -q -b 1K", "-b has no effect with -q"},
            {"dtestcm -c 5 -b 7", "-b is capped at -c, which is 5"},
            {"dtestcm -p 7 --qualifier 8", "-p and --qualifier are the same option; the last value is used: 8"},
            {"dtestsrq -b 4", "a message must hold this test's header, so -b is raised to 12"},
            {"dtestsrq -q 5 -l 1 -h localhost", "-h has no effect with the server's address"},
            {
                "perf --test SEND_BW --json",
                "--test, --json have no effect on a server, since the client chooses the test"
            },
            {"perf --test register --port 9", "--port has no effect on register, which has no peer"},
        };
    }

    /** The unknown entry ends each run once its flags have been accepted. */
    @Test(dataProvider = "notes")
    public void aFlagThatDoesNotCountIsNamed(String line, String note) {
        try (ToolThread run = new ToolThread(line + " -P none")) {
            run.failsWith("no entry named");
            assertEquals(run.err().lines().findFirst().orElseThrow(), "jdapl " + line.split(" ", 2)[0] + ": " + note);
            assertEquals(run.err().lines().count(), 2, run.err());
        }
    }

    @Test
    public void sizesHaveUnitsAndAHostMayHaveItsPort() {
        try (ToolThread server = new ToolThread("dtest -b 2KiB -B 0x10 -d 10ms" + ANYWHERE)) {
            MatchResult place = server.place();
            try (ToolThread client = new ToolThread(
                    "dtest -b 2048 -B 16 -h 127.0.0.1:" + place.group(1) + " --qualifier " + place.group(2))) {
                client.succeeds();
                assertContains(server.succeeds(), " x 2048");
                assertEquals(server.err() + client.err(), "");
            }
        }
    }

    @Test
    public void dtestsrqRunsWithWhatCAccepts() {
        try (ToolThread server = new ToolThread("dtestsrq -t 0 -S 2 -p 0")) {
            String qualifier = server.awaitOutput(Pattern.compile("ready on port (\\d+)\\R"))
                    .group(1);
            try (ToolThread client = new ToolThread("dtestsrq -t 0 -S no -h localhost:" + qualifier)) {
                assertContains(client.succeeds(), "DAPL RC none SRQ Test Complete");
                assertContains(server.succeeds(), "DAPL RC SRQ Test Complete");
            }
        }
    }

    @Test(groups = Groups.SLOW)
    public void aPairNamesAFlagOnce() throws IOException {
        try (Tool pair = new Tool("dtest --pair -b 64 -b 1K -B 10")) {
            pair.succeeds();
            assertEquals(pair.err(), "jdapl dtest: -b is given 2 times; the last value is used: 1K\n");
        }
    }
}
