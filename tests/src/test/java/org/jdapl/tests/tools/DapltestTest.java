package org.jdapl.tests.tools;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jdapl.dat.EventType;
import org.jdapl.dat.Operation;
import org.jdapl.tests.support.DapltestLines;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tools.Main;
import org.jdapl.tools.dapltest.wire.ServerInfo;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dapltest against itself. */
public final class DapltestTest {
    static final String ENTRY = "ofa-v2-scif0-m";
    static final String CLIENTS_LAST_LINE = "DT_cs_Client: ========== End of Work -- Client Exiting\n";

    private static final Pattern READY =
            Pattern.compile("qualifier (\\d+)\\RDapltest: Service Point Ready - (\\S+)\\R");

    @DataProvider
    public Object[][] entries() {
        return new Object[][] {{ENTRY}, {"ofa-v2-scif0"}, {"ofa-v2-scif0-u"}};
    }

    @Test(dataProvider = "entries")
    public void theAcceptanceListPasses(String entry) {
        assertAllPass(entry, DapltestLines.ACCEPTANCE);
    }

    @Test
    public void randomListsPass() {
        assertAllPass(ENTRY, DapltestLines.random(12));
    }

    @Test
    public void listsPassThatCCannotRun() {
        assertAllPass(
                ENTRY,
                List.of(
                        "-T T -i 300 -V client RW 100 32 server RR 1 7",
                        "-T T -i 1 client SR 1 -f server RW client RR server SR 1K -f client SR -f server SR -f",
                        "-T T -i 2 server sr CLIENT sr 2KiB -t 3",
                        "-T P -i 1 RW 1"));
    }

    @Test(groups = Groups.SLOW, dataProvider = "entries")
    public void theMostConnectionsPass(String entry) {
        assertAllPass(
                entry, List.of("-T T -i 3 -t 32 -w 32 -V client RW server RR", "-T T -i 3 -w 1024 -r -V client SR"));
    }

    /** The totals are those of C for the same lines, which cuts its figures off where these are rounded. */
    @Test
    public void theStatisticsCountAsCDoes() {
        try (ToolThread server = server("");
                ToolThread transaction = client(
                        server,
                        "-T T -i 100 -w 2 client RW 40960 2 client RR 10000 server RR 30000 server RW 50000"
                                + " client SR 1024 3 server SR 20000");
                ToolThread performance = client(server, "-T P -i 50 -m p -p 8 RR 4096 2")) {
            assertEquals(
                    transaction
                            .succeeds()
                            .lines()
                            .filter(line -> line.contains(" MB - "))
                            .map(line -> line.split(" - ", -1)[0])
                            .toList(),
                    List.of(
                            "Total Send       :       0.61 MB",
                            "Total Recv       :       4.00 MB",
                            "Total RDMA Read  :       8.00 MB",
                            "Total RDMA Write :      26.38 MB"));
            assertContains(performance.succeeds(), "    Total Data Exchanged : 0.39 MB\n");
            MatchResult raw = performance.awaitOutput(Pattern.compile(
                    "(?m)^raw: RR, 50, 4096, 2, 8, [\\d.]+, ([\\d.]+), ([\\d.]+)(, \\d+\\.\\d\\d){3} $"));
            assertEquals(Double.parseDouble(raw.group(2)), Double.parseDouble(raw.group(1)) / 128, 0.01);
        }
    }

    @DataProvider
    public Object[][] scripts() {
        String plain = "# accept the fabric\n-T T -i 7  # few\n-V\nclient SR 1000 3 -f\nserver SR 256 -f\n";
        return new Object[][] {
            {plain.getBytes(UTF_8)},
            {plain.replace("\n", "\r\n").getBytes(UTF_16)},
            {("\ufeff" + plain.replace(' ', '\t').replace('-', '\u2013').strip()).getBytes(UTF_8)},
            {"bin/jdapl dapltest -T T -i 7 -V \\\n  client SR 1000 3 -f server SR 256 -f".getBytes(UTF_8)}
        };
    }

    @Test(dataProvider = "scripts")
    public void aScriptFileGivesTheArguments(byte[] script) throws IOException {
        try (Scratch scratch = new Scratch();
                ToolThread server = server("");
                ToolThread client = client(
                        server, "-d -f " + Files.write(scratch.directory().resolve("script"), script))) {
            assertContains(client.succeeds(), "iterations=7, threads=1, endpoints=1, reserved=false, validates=true");
            assertContains(client.out(), "[client SR 1000 3 -f, server SR 256 1 -f, server SR 4096 1, ");
        }
    }

    @Test
    public void theOtherFormsThatCTakesWork() throws IOException {
        try (Scratch scratch = new Scratch();
                ToolThread server = server("-T Server")) {
            Path script = Files.writeString(scratch.directory().resolve("script"), "-T Transaction -i 7 -d");
            List<String> arguments =
                    new ArrayList<>(List.of(clientLine(server, "").split(" +", 0)));
            arguments.addAll(List.of("client SR 100 2 -f", "server SR", "-f", "-f" + script));
            StringWriter out = new StringWriter();
            assertEquals(Main.commandLine().setOut(new PrintWriter(out)).execute(arguments.toArray(String[]::new)), 0);
            assertContains(out.toString(), "iterations=7");
            assertContains(out.toString(), "[client SR 100 2 -f, server SR 4096 1 -f]");
        }
    }

    @DataProvider
    public Object[][] badScripts() {
        return new Object[][] {
            {"# nothing\n", "has no arguments"},
            {"-f other", "a script file cannot name another"},
            {" ".repeat((1 << 20) + 1), "is longer than 1048576 bytes"},
            {"-T F -f hwconn", "tests DAT's C binding"}
        };
    }

    @Test(dataProvider = "badScripts")
    public void aBadScriptFileIsNamed(String script, String cause) throws IOException {
        try (Scratch scratch = new Scratch();
                ToolThread run = new ToolThread(
                        "dapltest -f " + Files.writeString(scratch.directory().resolve("script"), script))) {
            run.refuses(cause);
        }
    }

    @Test
    public void aClientFailsWhenNothingListens() {
        try (TestEndpoint other = TestEndpoint.open(ENTRY)) {
            long qualifier = other.servicePoint().qualifier();
            other.servicePoint().close();
            try (ToolThread client =
                    new ToolThread("dapltest -T Q --timeout 100ms -D " + ENTRY + " -s localhost:" + qualifier)) {
                client.failsWith("cannot connect to a dapltest server at localhost, qualifier " + qualifier
                        + ": NON_PEER_REJECTED");
                assertContains(client.out(), CLIENTS_LAST_LINE);
            }
        }
    }

    @Test
    public void aClientFailsWhenItsServerIsSilent() {
        try (TestEndpoint server = TestEndpoint.open(ENTRY);
                ToolThread client = new ToolThread("dapltest -T Q --timeout 1 -D " + ENTRY + " -s localhost -n "
                        + server.servicePoint().qualifier())) {
            server.receive(8192, 0);
            server.receive(8192, 1);
            server.accept();
            client.failsWith("timed out after 1 s (--timeout) waiting for the server's answer");
        }
    }

    /** On verbs a prompt disconnect can flush the answer's send, which C's server reports as an error. */
    @Test
    public void aQuitLeavesTheServerTimeToDisconnectFirst() {
        try (TestEndpoint server = TestEndpoint.open(ENTRY);
                ToolThread client = new ToolThread("dapltest -T Q -D " + ENTRY + " -s localhost -n "
                        + server.servicePoint().qualifier())) {
            server.receive(8192, 0);
            server.receive(8192, 1);
            server.accept();
            server.expectSuccess(Operation.RECEIVE, 0, 8192);
            server.expectSuccess(Operation.RECEIVE, 1, 8192);
            server.memory().put(0, ServerInfo.accept(0), 0, 8192);

            long answered = System.nanoTime();
            server.send(8192, 2);
            server.awaitEnd(EventType.DISCONNECTED);
            Duration left = Duration.ofNanos(System.nanoTime() - answered);
            assertTrue(left.toMillis() >= 900, "the client disconnected after " + left);
            assertContains(client.succeeds(), CLIENTS_LAST_LINE);
        }
    }

    @Test(dataProvider = "entries")
    public void theLimitTestReachesItsCount(String entry) {
        try (ToolThread run = new ToolThread("dapltest -T L -m 20 -w 2 --max-memory 5M -D " + entry)) {
            assertEquals(
                    run.succeeds()
                            .lines()
                            .filter(line -> line.matches("LimitTest.*| .*"))
                            .toList(),
                    List.of(
                            "LimitTest: IAs opened: 20",
                            "LimitTest: PZs created: 20",
                            "LimitTest: CNOs created: 20",
                            "LimitTest: EVDs created: 20",
                            "LimitTest: EPs created: 20",
                            "LimitTest: RSPs created: 20",
                            "LimitTest: PSPs created: 20",
                            "LimitTest: LMRs created: 20",
                            "LimitTest: recv buffers posted per EP: 20",
                            "    (total posted: 40)",
                            "LimitTest: Largest LMR was 0x400000 bytes",
                            "    (stopped by --max-memory before 0x800000 bytes)"));
        }
    }

    @Test
    public void runningOutIsTheResultOfTheLimitTest() {
        try (ToolThread run = new ToolThread("dapltest -T L -m 70000 limit_rpost -D " + ENTRY)) {
            assertContains(run.succeeds(), "LimitTest: ran out: the receive queue of ");
            assertContains(run.out(), "LimitTest: recv buffers posted per EP: 65536\n");
            assertFalse(run.out().contains("limit_ia"), run.out());
        }
    }

    @Test(groups = Groups.SLOW)
    public void theLimitTestStopsBeforeTheHeapIsFull() throws IOException {
        try (Tool run = new Tool("dapltest -T L -m 1000000 limit_ep limit_lmr -D " + ENTRY, "-Xmx48m")) {
            run.succeeds();
            run.awaitOutput(Pattern.compile("(?s)JVM's heap.*EPs created: \\d{3,5}\n.*LMRs created: \\d{3,}\n"));
        }
    }

    @Test(groups = Groups.SLOW)
    public void aPairNeedsNoOtherArgument() throws IOException {
        try (Scratch scratch = new Scratch();
                Tool pair = new Tool("dapltest --pair", conf(scratch, ENTRY))) {
            assertContains(pair.succeeds(), "Dapltest: Service Point Ready - " + ENTRY + "\n");
            assertContains(pair.out(), "Total RDMA Read  :       8.19 MB");
            assertEquals(
                    pair.err(),
                    "jdapl dapltest: ofa-v2-ib0 or its device is absent, so this run uses " + ENTRY
                            + " (shared memory); use -D to choose another entry\n");
        }
    }

    @Test(groups = Groups.SLOW)
    public void csDefaultEntryComesFirstAndAPairReadsItsScriptOnce() throws IOException {
        try (Scratch scratch = new Scratch();
                Tool pair =
                        new Tool("dapltest -f /dev/stdin --pair", conf(scratch, "ofa-v2-ib0")).feed("-T P -i 9 RW")) {
            assertContains(pair.succeeds(), "Dapltest: Service Point Ready - ofa-v2-ib0\n");
            assertContains(pair.out(), "raw: RW, 9, 4096, 1, 9, ");
            assertEquals(pair.err(), "");
        }
    }

    static ToolThread server(String flags) {
        return new ToolThread("dapltest -n 0 " + (flags.contains("-D ") ? "" : "-D " + ENTRY + " ") + flags);
    }

    static ToolThread client(ToolRun server, String line) {
        return new ToolThread(clientLine(server, line));
    }

    /** Waits until a server listens, and returns the command of a client of it. */
    static String clientLine(ToolRun server, String line) {
        MatchResult place = server.awaitOutput(READY);
        return "dapltest -s localhost -n " + place.group(1) + " -D " + place.group(2) + " " + line;
    }

    static int qualifierOf(ToolRun server) {
        return Integer.parseInt(server.awaitOutput(READY).group(1));
    }

    static void assertPasses(ToolRun server, String line) {
        try (ToolThread client = client(server, line)) {
            assertEquals(client.awaitEnd(), 0, line + " gave " + client + "against " + server);
            assertContains(
                    client.out(), line.startsWith("-T T") ? "\nTotal WQE " : line.startsWith("-T P") ? "\nraw: " : "");
            assertContains(client.out(), CLIENTS_LAST_LINE);
            assertEquals(client.err(), "");
        }
    }

    private static void assertAllPass(String entry, List<String> lines) {
        try (ToolThread server = server("-T S -D " + entry)) {
            lines.forEach(line -> assertPasses(server, line));
            assertPasses(server, DapltestLines.QUIT);
            assertContains(server.succeeds(), "DT_cs_Server (" + entry + "):  Exiting.\n");
            assertEquals(
                    server.out()
                            .lines()
                            .filter(line -> line.matches("Server: .*(this client|Exiting\\.)"))
                            .count(),
                    lines.size());
            assertEquals(server.err(), "");
        }
    }

    private static String conf(Scratch scratch, String entry) throws IOException {
        return "-Djdapl.conf="
                + Files.writeString(
                        scratch.directory().resolve("dat.conf"),
                        entry + " u2.0 nonthreadsafe default libdaplomcm.so.2 dapl.2.0 \"scif0 1\" \"\"\n");
    }
}
