package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.ANYWHERE;
import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Waiting;
import org.jdapl.tools.dtest.common.PrivateDataPattern;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtestcm against itself. */
public final class DtestcmTest {
    private static final String RESULT = "\n DAPL Connection Test Complete.\n";
    private static final Pattern REQUEST = Pattern.compile("Request on qualifier (\\d+)\\R");

    @DataProvider
    public Object[][] modes() {
        return Stream.of("ofa-v2-scif0-m", "ofa-v2-scif0", "ofa-v2-scif0-u")
                .flatMap(entry -> Stream.of("-b 5", "-b 8 -m -w", "-b 10 -m -u").map(flags -> flags + " -P " + entry))
                .map(flags -> new Object[] {flags})
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "modes")
    public void aServerAndAClientPass(String flags) {
        try (ToolThread server = new ToolThread("dtestcm -c 20 " + flags + ANYWHERE);
                ToolThread client = clientOf(server, "-c 20 " + flags)) {
            assertContains(client.succeeds(), "\n ALL 20 CONNECTED on Client!" + RESULT);
            assertContains(server.succeeds(), "\n ALL 20 CONNECTED on Server!" + RESULT);
            assertContains(server.out(), flags.contains("-u ") ? "20 UD connections" : "20 RC connections");
            assertContains(client.out(), ", Num=20\n");
            assertEquals(server.err() + client.err(), "");
        }
    }

    @Test(groups = Groups.SLOW)
    public void aPairPassesWithTheDefaults() throws IOException {
        try (Tool pair = new Tool("dtestcm --pair")) {
            assertContains(pair.succeeds(), " ALL 1000 CONNECTED on Client!\n");
            assertEquals(
                    pair.out()
                            .lines()
                            .filter(line -> RESULT.equals("\n" + line + "\n"))
                            .count(),
                    2,
                    pair.out());
            assertEquals(pair.err(), "");
        }
    }

    @Test
    public void eachBurstIsSpreadOverTheQualifiers() {
        try (ToolThread server = new ToolThread("dtestcm -c 5 -b 3 -m -v" + ANYWHERE);
                ToolThread client = clientOf(server, "-c 5 -b 3 -m")) {
            client.succeeds();
            int first = Integer.parseInt(server.place().group(2));
            List<Integer> offsets = REQUEST.matcher(server.succeeds())
                    .results()
                    .map(request -> Integer.parseInt(request.group(1)) - first)
                    .sorted()
                    .toList();
            assertEquals(offsets, List.of(0, 0, 1, 1, 2));
        }
    }

    @Test(groups = Groups.SLOW)
    public void theFiguresIncludeTheServersDelay() {
        try (ToolThread server = new ToolThread("dtestcm -c 1 -w -d 1" + ANYWHERE);
                ToolThread client = clientOf(server, "-c 1 -w")) {
            client.succeeds();
            server.succeeds();
            MatchResult figures = client.awaitOutput(
                    Pattern.compile(" Connections: +[\\d.]+ usec, CPS +[\\d.]+ Total ([\\d.]+) secs, poll_cnt=0, "));
            assertTrue(Double.parseDouble(figures.group(1)) >= 1, figures.group());
        }
    }

    @Test
    public void differentKindsOfEndpointFailOnBothSides() {
        try (ToolThread server = new ToolThread("dtestcm -c 1" + ANYWHERE);
                ToolThread client = clientOf(server, "-c 1 -u")) {
            server.failsWith("the client has DATAGRAM endpoints, but the server has RELIABLE");
            client.failsWith("cannot connect: PEER_REJECTED");
        }
    }

    @Test
    public void wrongPrivateDataFailsTheServer() throws IOException {
        try (ToolThread server = new ToolThread("dtestcm -c 1" + ANYWHERE);
                InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m")) {
            MatchResult place = server.place();
            try (Socket record = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(place.group(1)))) {
                assertEquals(record.getInputStream().readNBytes(128).length, 128);
                byte[] pattern = PrivateDataPattern.REQUEST.bytes();
                pattern[47] = 0;
                adapter.createProtectionZone()
                        .createEndpoint(adapter.createEventDispatcher(1))
                        .connect(IaAddress.of("127.0.0.1"), Long.parseLong(place.group(2)), Waiting.TIMEOUT, pattern);
                server.failsWith("wrong data in the peer's private data: byte 47");
            }
        }
    }

    @DataProvider(parallel = true)
    public Object[][] victims() {
        return new Object[][] {{"-w", true}, {"-w -u -P ofa-v2-scif0-u", false}};
    }

    @Test(dataProvider = "victims", groups = Groups.SLOW)
    public void aSideFailsWhenItsPeerIsKilled(String mode, boolean killServer) throws IOException {
        String command = "dtestcm -c 100 -b 1 -d 1 -v " + mode;
        try (Tool server = new Tool(command + ANYWHERE);
                Tool client = new Tool(command + server.clientArguments())) {
            server.awaitOutput(REQUEST);
            (killServer ? server : client).handle().destroyForcibly();
            Tool survivor = killServer ? client : server;
            survivor.fails();
            assertFalse(survivor.out().contains(RESULT), survivor.out());
        }
    }

    @DataProvider
    public Object[][] mistakes() {
        return new Object[][] {
            {"-c 0", "-c must be at least 1, not 0"},
            {"-b 0", "-b must be at least 1"},
            {"-d -1", "'-1' is not a duration"},
            {"-p 0 -h localhost", "--qualifier must be at least 1"},
            {"-c many", "'many'"},
        };
    }

    @Test(dataProvider = "mistakes")
    public void aWrongFlagIsNamed(String flags, String explanation) {
        try (ToolThread side = new ToolThread("dtestcm " + flags)) {
            side.refuses(explanation);
        }
    }

    @Test
    public void moreConnectionsThanTheAdapterHasAreRefused() {
        try (ToolThread server = new ToolThread("dtestcm -c 2147483647" + ANYWHERE)) {
            server.failsWith("-c is 2147483647, but ofa-v2-scif0-m has at most ");
        }
    }

    @Test
    public void helpSucceeds() {
        try (ToolThread help = new ToolThread("dtestcm --help")) {
            assertContains(help.succeeds(), "Connections (default: 1000)");
        }
    }

    private static ToolThread clientOf(ToolThread server, String flags) {
        MatchResult place = server.place();
        return new ToolThread("dtestcm " + flags + " -h 127.0.0.1 --port " + place.group(1) + " -p " + place.group(2));
    }
}
