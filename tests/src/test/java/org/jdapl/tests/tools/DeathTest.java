package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.ANYWHERE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** No process of a test outlives the others, or calls their death a success. */
public final class DeathTest {
    private static final String ENDLESS = " -b 4096 -B 2000000000";
    private static final Pattern CONNECTED = Pattern.compile("CONNECTED!");
    private static final Pattern BOTH_CONNECTED = Pattern.compile("(?s)CONNECTED!.*CONNECTED!");

    @DataProvider
    public Object[][] victims() {
        return new Object[][] {
            {"", true}, {"-u", false}, {"-u -p", false}, {"-u -c", false}, {"-w", true}, {"-W", true}, {"-D", false}
        };
    }

    @Test(dataProvider = "victims")
    public void dtestFailsWhenItsPeerIsKilled(String mode, boolean killServer) throws IOException {
        try (Tool server = new Tool("dtest " + mode + ENDLESS + ANYWHERE);
                Tool client = new Tool("dtest " + mode + ENDLESS + server.clientArguments())) {
            server.awaitOutput(CONNECTED);
            client.awaitOutput(CONNECTED);
            (killServer ? server : client).handle().destroyForcibly();
            Tool survivor = killServer ? client : server;
            survivor.fails();
            Tool.assertContains(survivor.out(), "DAPL Test Complete. FAILED");
        }
    }

    @Test
    public void aServerFailsWhenItsClientLeavesWithTheRecord() throws IOException {
        try (Tool server = new Tool("dtest -b 64" + ANYWHERE)) {
            try (Socket client = new Socket(
                    InetAddress.getLoopbackAddress(),
                    Integer.parseInt(server.place().group(1)))) {
                assertEquals(client.getInputStream().readNBytes(128).length, 128);
            }
            server.failsWith("the peer has exited");
        }
    }

    @Test
    public void perfFailsWhenItsPeerIsKilled() throws IOException {
        try (Tool server = new Tool("perf" + ANYWHERE);
                Tool client = new Tool(
                        "perf --test write-lat --warmup 0 --iterations 999999999999" + server.clientArguments())) {
            client.awaitOutput(Pattern.compile("--warmup"));
            server.handle().destroyForcibly();
            client.fails();
            assertEquals(client.out(), "");
        }
    }

    @Test
    public void aPairFailsWhenASideIsKilled() throws IOException {
        try (Tool pair = new Tool("dtest --pair -W" + ENDLESS)) {
            List<ProcessHandle> sides = sidesOf(pair);
            sides.get(0).destroyForcibly();
            pair.failsWith("ended with status 137");
            assertFalse(sides.get(1).isAlive());
        }
    }

    @Test
    public void bothSidesEndWhenTheirRunnerIsKilled() throws IOException {
        try (Tool pair = new Tool("dtest --pair -W" + ENDLESS, "-Xss777k", "-Djdapl.test.inherited=yes")) {
            List<ProcessHandle> sides = sidesOf(pair);
            for (ProcessHandle side : sides) {
                String line = Files.readString(Path.of("/proc", Long.toString(side.pid()), "cmdline"));
                Tool.assertContains(line, "-Xss777k");
                Tool.assertContains(line, "-Djdapl.test.inherited=yes");
            }
            pair.handle().destroyForcibly();
            // Unlike isAlive, this does not count an orphan that nothing has reaped.
            Waiting.until(
                    "both sides end",
                    () -> sides.stream().allMatch(side -> side.info().command().isEmpty()));
        }
    }

    private static List<ProcessHandle> sidesOf(Tool pair) {
        pair.awaitOutput(BOTH_CONNECTED);
        List<ProcessHandle> sides = pair.handle().children().toList();
        assertEquals(sides.size(), 2);
        return sides;
    }
}
