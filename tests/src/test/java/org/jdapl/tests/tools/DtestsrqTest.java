package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.io.IOException;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtestsrq against itself. */
public final class DtestsrqTest {
    /** The groups are the address, the queue pair number and LID if it has them, and the qualifier. */
    static final Pattern READY = Pattern.compile(
            "Local Address (\\S+)(?: flowinfo\\(QPN\\)=(\\w+), port\\(LID\\)=(\\w+))?\\R server ready on port (\\d+)\\R");

    @DataProvider
    public Object[][] modes() {
        return Stream.of(" -P ofa-v2-scif0-m", " -P ofa-v2-scif0", " -P ofa-v2-scif0-u")
                .flatMap(entry -> Stream.of(
                        new Object[] {"-b 70000" + entry, "RC SRQ"},
                        new Object[] {"-b 12 -S 0" + entry, "RC none SRQ"},
                        new Object[] {"-u" + entry, "UD SRQ"},
                        new Object[] {"-u -b 13 -S 0" + entry, "UD none SRQ"}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "modes")
    public void aServerAndAClientPass(String mode, String name) {
        String flags = "-c 4 -B 3 -t 5 -v " + mode;
        try (ToolThread server = server(flags);
                ToolThread client = clientOf(server, flags)) {
            for (ToolThread side : new ToolThread[] {client, server}) {
                assertContains(side.succeeds(), "\n DAPL " + name + " Test Complete.\n");
                assertContains(side.out(), " Received message 15 of connection 3\n");
                assertEquals(side.err(), "");
            }
            assertContains(client.out(), "\n ALL 4 CONNECTED on client!\n");
            assertContains(server.out(), "\n ALL 4 CONNECTED on server!\n");
        }
    }

    @DataProvider
    public Object[][] largestPairs() {
        return new Object[][] {{""}, {"-u -P ofa-v2-scif0-u"}};
    }

    @Test(dataProvider = "largestPairs", groups = Groups.SLOW)
    public void aPairPassesWithTheLargestCounts(String flags) throws IOException {
        try (Tool pair = new Tool("dtestsrq --pair -c 100 -B 100 " + flags)) {
            String out = pair.succeeds();
            assertEquals(
                    out.lines()
                            .filter(line -> line.endsWith(" SRQ Test Complete."))
                            .count(),
                    2,
                    out);
            assertEquals(pair.err(), "");
        }
    }

    @Test(groups = Groups.SLOW)
    public void aClientWaitsForALateServerOnItsHost() {
        String qualifier;
        try (ToolThread earlier = server("")) {
            qualifier = earlier.awaitOutput(READY).group(4);
        }
        try (ToolThread client = new ToolThread("dtestsrq -S 0 -h localhost -p " + qualifier)) {
            client.awaitOutput(Pattern.compile("Local Address"));
            try (ToolThread server = new ToolThread("dtestsrq -p " + qualifier)) {
                assertContains(client.succeeds(), "RC none SRQ Test Complete");
                assertContains(server.succeeds(), "RC SRQ Test Complete");
            }
        }
        try (ToolThread client = new ToolThread("dtestsrq --timeout 1 -h localhost -p " + qualifier)) {
            client.failsWith("cannot reach a server at 127.0.0.1, qualifier " + qualifier);
        }
    }

    @Test
    public void aClientOnUcmFindsItsServerByQueuePairAndLid() {
        String entry = " -P ofa-v2-scif0-u";
        try (ToolThread server = server(entry)) {
            MatchResult place = server.awaitOutput(READY);
            try (ToolThread client = new ToolThread(
                    "dtestsrq -q " + place.group(2) + " -l " + place.group(3) + " -p " + place.group(4) + entry)) {
                client.succeeds();
                server.succeeds();
            }
        }
    }

    @Test
    public void datagramsAreCappedAtTheMtu() {
        try (InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m");
                ToolThread server = server("-u");
                ToolThread client = clientOf(server, "-u -b 1000000")) {
            client.succeeds();
            server.succeeds();
            assertContains(
                    client.err(), "so -b is lowered to " + adapter.attributes().mtu() + "\n");
        }
    }

    @DataProvider
    public Object[][] disagreements() {
        return new Object[][] {
            {"-b 64", "-b 32", "the same -b"},
            {"-b 32", "-b 64", "the same -b"},
            {"-u", "", "the client has RELIABLE endpoints, but the server has DATAGRAM"},
            {"-t 3", "-t 4 --timeout 1", "the same -B and -t"},
        };
    }

    @Test(dataProvider = "disagreements", groups = Groups.SLOW)
    public void differentFlagsFailOnBothSides(String serverFlags, String clientFlags, String explanation) {
        try (ToolThread server = server(serverFlags);
                ToolThread client = clientOf(server, clientFlags)) {
            server.failsWith(explanation);
            client.fails();
        }
    }

    @DataProvider(parallel = true)
    public Object[][] victims() {
        return new Object[][] {
            {"-P ofa-v2-scif0 --timeout 1000", false},
            {"-P ofa-v2-scif0 --timeout 1000 -S 0", true},
            {"-u --timeout 4", true}
        };
    }

    @Test(dataProvider = "victims", groups = Groups.SLOW)
    public void aSideFailsWhenItsPeerIsKilled(String mode, boolean killServer) throws IOException {
        String command = "dtestsrq -c 2 -t 2000000000 " + mode;
        try (Tool server = new Tool(command + " -p 0");
                Tool client = new Tool(command + argumentsFor(server.awaitOutput(READY)))) {
            server.awaitOutput(Pattern.compile("CONNECTED"));
            client.awaitOutput(Pattern.compile("CONNECTED"));
            (killServer ? server : client).handle().destroyForcibly();
            Tool survivor = killServer ? client : server;
            survivor.fails();
            assertFalse(survivor.out().contains("Test Complete"), survivor.out());
        }
    }

    @DataProvider
    public Object[][] mistakes() {
        return new Object[][] {
            {"-c 101", "-c must be at most 100, not 101"},
            {"-B 0", "-B must be at least 1"},
            {"-t -1", "-t must be at least 0"},
            {"-b 0", "-b must be at least 1"},
            {"-S some", "'some' is not a switch"},
            {"--timeout 0", "--timeout must be above 0"},
            {"-q 5", "-q and -l must be given together"},
            {"-q five -l 1", "'five' is not a whole number"},
            {"-q 5 -l 0x10000", "-l must be at most 65535"},
            {"--pair -q 5 -l 1", "takes no -q"},
            {"--pair -h localhost", "takes no -h"},
        };
    }

    @Test(dataProvider = "mistakes")
    public void aWrongFlagIsNamed(String flags, String explanation) {
        try (ToolThread side = new ToolThread("dtestsrq " + flags)) {
            side.refuses(explanation);
        }
    }

    @Test
    public void helpSucceeds() {
        try (ToolThread help = new ToolThread("dtestsrq --help")) {
            assertContains(help.succeeds(), "one shared receive queue");
        }
    }

    private static ToolThread server(String flags) {
        return new ToolThread("dtestsrq -p 0 " + flags);
    }

    private static ToolThread clientOf(ToolThread server, String flags) {
        return new ToolThread("dtestsrq " + flags + argumentsFor(server.awaitOutput(READY)));
    }

    private static String argumentsFor(MatchResult place) {
        return " -h " + place.group(1) + " -p " + place.group(4);
    }
}
