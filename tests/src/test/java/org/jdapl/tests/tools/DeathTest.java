package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.ANYWHERE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestScale;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** No process of a test outlives the others, or calls their death a success. */
@Test(groups = Groups.SLOW)
public final class DeathTest {
    private static final String ENDLESS = " -b 4096 -B 2000000000";
    private static final Pattern CONNECTED = Pattern.compile("CONNECTED!");
    private static final Pattern BOTH_CONNECTED = Pattern.compile("(?s)CONNECTED!.*CONNECTED!");

    @DataProvider
    public Object[][] victims() {
        return victimsOf("", "-u", "-u -p", "-u -c", "-w", "-W", "-D");
    }

    @DataProvider
    public Object[][] perfVictims() {
        return TestScale.CHOSEN != TestScale.SOAK
                ? victimsOf("write-lat", "send-bw --blocking")
                : victimsOf(
                        "send-lat",
                        "write-lat",
                        "read-lat",
                        "atomic-lat",
                        "send-bw",
                        "write-bw",
                        "read-bw",
                        "connect",
                        "send-lat --blocking",
                        "read-bw --blocking",
                        "channel-lat --idle 3",
                        "channel-bw --blocking",
                        "send-lat --idle 10");
    }

    @DataProvider
    public Object[][] dtestxVictims() {
        return victimsOf("-b 1000000000", "-U 1000 -m");
    }

    /** A soak kills each side in each mode on each entry. Otherwise they take turns. */
    private static Object[][] victimsOf(String... modes) {
        List<Object[]> victims = new ArrayList<>();
        for (int i = 0; i < modes.length; i++) {
            if (TestScale.CHOSEN != TestScale.SOAK) {
                victims.add(new Object[] {modes[i], i % 2 == 0});
                continue;
            }
            for (String entry : Entries.all()) {
                victims.add(new Object[] {modes[i] + " -P " + entry, true});
                victims.add(new Object[] {modes[i] + " -P " + entry, false});
            }
        }
        return victims.toArray(Object[][]::new);
    }

    /** The modes of dtestx have no endless form, so these runs are made to take seconds. */
    @Test(dataProvider = "dtestxVictims")
    public void dtestxFailsWhenItsPeerIsKilled(String mode, boolean killServer) throws IOException {
        try (Tool server = new Tool("dtestx -v " + mode + ANYWHERE);
                Tool client = new Tool("dtestx " + mode + server.clientArguments())) {
            server.awaitOutput(Pattern.compile("Got CONNECTION_REQUEST"));
            (killServer ? server : client).handle().destroyForcibly();
            (killServer ? client : server).fails();
        }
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

    @Test(dataProvider = "perfVictims")
    public void perfFailsWhenItsPeerIsKilled(String mode, boolean killServer) throws IOException {
        try (Tool server = new Tool("perf --test " + mode + ANYWHERE);
                Tool client = new Tool(
                        "perf --warmup 0 --iterations 999999999999 --test " + mode + server.clientArguments())) {
            client.awaitOutput(Pattern.compile("--warmup"));
            (killServer ? server : client).handle().destroyForcibly();
            (killServer ? client : server).fails();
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
