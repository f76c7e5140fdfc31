package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.ANYWHERE;
import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtest against itself. */
public final class DtestTest {
    private static final Pattern PASSED = Pattern.compile("(?m)^\\d+: DAPL Test Complete\\. PASSED$");

    @DataProvider
    public Object[][] modes() {
        return new Object[][] {
            {"-c -t -v -b 4096 -B 10 -S 3", List.of(": CNO create:", ": connect:", ": RDMA read: ", "RDMA_READ")},
            {"-u -d 1 -b 20 -B 10", List.of("(uni-direction)", ", 10 x 20, ", "contains: client RDMA read dat\n")},
            {
                "-w -b 4096 -B 10",
                List.of(" SERVER: RDMA write buffer contains: client RDMA write data..."
                        + "rdma writes completed == 10 last byte=9\n")
            },
            {"-w -u -b 64", List.of("(uni-direction)", "== 1000 last byte=-25\n")},
            {"-W", List.of(": RDMA write PingPong: (1000 x 1) Total ")},
            {"-W -a -b 65536 -B 20 -S 3", List.of("(20 x 1)", "(20 x 32769)", "(20 x 65536)")},
            // Here lengths repeat, and each ends on the very byte value that the next one starts with.
            {"-D -i 1 -b 12 -B 257", List.of("(257 x 12)")},
            {"-D -B 11", List.of("(11 x 4194304)")},
        };
    }

    @Test
    public void aPairPassesWithTheDefaults() throws IOException {
        aPairPasses(
                "",
                List.of(
                        " SERVER: RDMA write buffer contains: client RDMA write data...\n",
                        " CLIENT: RDMA write buffer contains: server RDMA write data...\n",
                        " SERVER: RCV RDMA read buffer contains: client RDMA read data...\n",
                        " CLIENT: RCV RDMA read buffer contains: server RDMA read data...\n",
                        ": RDMA write (bi-direction): Total=",
                        ", 2000 x 4194304, ",
                        ": Message PingPong: (100 x 4194304) Total "));
    }

    @Test(groups = Groups.SLOW)
    public void aSignalRateBeyondTheQueueIsCappedAndNamedOnce() throws IOException {
        try (Tool pair = new Tool("dtest --pair -p -b 1 -B 100000 -S 100000")) {
            assertEquals(PASSED.matcher(pair.succeeds()).results().count(), 2, pair.out());
            assertContains(pair.out(), ": Message PingPong: (100 x 1)");
            assertTrue(pair.err().matches("jdapl dtest: -S is capped at \\d+, [^\n]*\n"), pair.err());
        }
    }

    @Test(dataProvider = "modes", groups = Groups.SLOW)
    public void aPairPasses(String flags, List<String> expected) throws IOException {
        try (Tool pair = new Tool("dtest --pair " + flags)) {
            String out = pair.succeeds();
            assertEquals(PASSED.matcher(out).results().count(), 2, out);
            expected.forEach(part -> assertContains(out, part));
            assertEquals(pair.err(), "");
        }
    }

    @Test(groups = Groups.SLOW)
    public void aServerAndAClientPassAndTheClientOpensTheServersEntry() throws IOException {
        try (Tool server = new Tool("dtest -s -b 4096" + ANYWHERE);
                Tool client = new Tool("dtest -b 4096 -P another" + server.clientArguments())) {
            assertContains(client.succeeds(), "Running as ofa-v2-scif0-m client");
            assertContains(client.err(), "not another");
            assertContains(server.succeeds(), "PASSED");
        }
    }

    @Test(groups = Groups.SLOW)
    public void differentSizesFailOnBothSides() throws IOException {
        try (Tool server = new Tool("dtest -b 4096" + ANYWHERE);
                Tool client = new Tool("dtest -b 64" + server.clientArguments())) {
            assertContains(client.fails() + server.fails(), "the same -b");
            assertContains(client.out(), "DAPL Test Complete. FAILED");
            assertContains(server.out(), "DAPL Test Complete. FAILED");
        }
    }

    @Test
    public void anUnknownEntryEndsThePairWithOneMessage() throws IOException {
        try (Tool pair = new Tool("dtest --pair -P ofa-v2-scif-m")) {
            pair.failsWith("ofa-v2-scif0-m");
            assertEquals(pair.err().lines().count(), 1, pair.err());
            assertFalse(pair.out().contains("PASSED"));
        }
    }

    @Test(groups = Groups.SLOW)
    public void aSecondServerIsToldWhatIsTaken() throws IOException {
        try (Tool first = new Tool("dtest -b 64" + ANYWHERE);
                Tool samePort = new Tool(
                        "dtest -b 64 --qualifier 0 --port " + first.place().group(1));
                Tool sameQualifier = new Tool(
                        "dtest -b 64 --port 0 --qualifier " + first.place().group(2))) {
            samePort.failsWith("cannot listen on TCP port " + first.place().group(1));
            sameQualifier.failsWith("--qualifier");
        }
    }
}
