package org.jdapl.tests.tools;

import static org.jdapl.tests.tools.Tool.ANYWHERE;
import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtestx against itself. */
public final class DtestxTest {
    private static final List<String> ENTRIES = List.of("ofa-v2-scif0-m", "ofa-v2-scif0", "ofa-v2-scif0-u");
    private static final String RC_PASSED = " IB extension test - immed/atomic test PASSED\n";
    private static final String UD_PASSED = " IB extension test - UD test PASSED\n";

    @DataProvider
    public Object[][] reliableModes() {
        return new Object[][] {
            {ENTRIES.get(0), "-b 16 -v", "Client written d"},
            {ENTRIES.get(1), "-b 1000001", "Client written data"},
            {ENTRIES.get(2), "", "Client written data"},
        };
    }

    @Test(dataProvider = "reliableModes")
    public void immediateDataAndAtomicsPass(String entry, String flags, String text) {
        try (ToolThread server = new ToolThread("dtestx -s -P " + entry + " " + flags + ANYWHERE);
                ToolThread client = new ToolThread("dtestx -p " + flags + server.clientArguments())) {
            for (ToolThread side : List.of(server, client)) {
                for (String phase : List.of("RDMA_WRITE_WITH_IMMEDIATE_DATA", "CMP_SWAP", "FETCH_ADD")) {
                    assertContains(side.succeeds(), "\n " + phase + " test - PASSED\n");
                }
                assertContains(side.succeeds(), RC_PASSED);
            }
            assertContains(server.succeeds(), "Server rdma buffer contains: " + text + "\n");
            assertContains(server.succeeds(), "Client final result (on Server) = 0x98765\n");
            assertContains(client.succeeds(), "Server final result (on Client) = 0x300\n");
            assertContains(client.succeeds(), "Running as Client - " + entry + " RC");
            // The warm-up's operations do not count.
            client.awaitOutput(Pattern.compile(" IA Cntrs: .*RDMA_WRITES=1,.*ATOMICS=3,"));
        }
    }

    @DataProvider
    public Object[][] datagramModes() {
        List<Object[]> modes = new ArrayList<>();
        for (String entry : ENTRIES) {
            modes.add(new Object[] {entry, "-u", 4, 256});
            modes.add(new Object[] {
                entry, "-U 20 -m -b 1000000", 20, Dat.query(entry).mtu()
            });
        }
        modes.add(new Object[] {ENTRIES.get(0), "-U 1 -b 16", 1, 16});
        return modes.toArray(Object[][]::new);
    }

    @Test(dataProvider = "datagramModes")
    public void datagramsPass(String entry, String flags, int count, int length) {
        String line = "dtestx -p -P " + entry + " " + flags;
        try (ToolThread server = new ToolThread(line + ANYWHERE);
                ToolThread client = new ToolThread(line + " -c" + server.clientArguments())) {
            boolean lastIsUsed = flags.contains("-m") || count == 1;
            for (ToolThread side : List.of(server, client)) {
                assertContains(side.succeeds(), " received " + count + " datagrams of " + length + " bytes\n");
                assertContains(side.succeeds(), UD_PASSED);
                side.awaitOutput(Pattern.compile(
                        " EP\\[" + (count - 1) + "] Cntrs: " + (lastIsUsed ? ".*RECEIVES=1," : "\\{}")));
            }
        }
    }

    @DataProvider
    public Object[][] pairs() {
        return new Object[][] {{"", RC_PASSED}, {"-U 2 -m", UD_PASSED}};
    }

    @Test(dataProvider = "pairs", groups = Groups.SLOW)
    public void aPairOfProcessesPasses(String flags, String result) throws IOException {
        try (Tool pair = new Tool("dtestx --pair " + flags)) {
            String out = pair.succeeds();
            assertEquals(out.split(result, -1).length - 1, 2, out);
            assertEquals(pair.err(), "");
        }
    }

    @DataProvider
    public Object[][] disagreements() {
        return new Object[][] {{"-b 64", ""}, {"-u", ""}, {"", "-u"}, {"-U 2", "-U 3"}, {"-u", "-u -m"}};
    }

    @Test(dataProvider = "disagreements")
    public void differentFlagsFailOnBothSides(String serverFlags, String clientFlags) {
        try (ToolThread server = new ToolThread("dtestx " + serverFlags + ANYWHERE);
                ToolThread client = new ToolThread("dtestx " + clientFlags + server.clientArguments())) {
            assertContains(server.fails(), "the same flags");
            assertContains(client.fails(), "rejected the request; the server's output says why");
            for (ToolThread side : List.of(server, client)) {
                assertContains(side.out(), " test FAILED\n");
                assertFalse(side.out().contains("PASSED"));
            }
        }
    }

    @Test
    public void aQueryNeedsNoPeer() {
        AdapterAttributes attributes = Dat.query(ENTRIES.get(1));
        try (ToolThread query = new ToolThread("dtestx -q -P " + ENTRIES.get(1))) {
            String out = query.succeeds();
            assertContains(out, " num_attrs = " + attributes.named().size() + "\n");
            assertContains(out, "] DAT_IB_CMP_AND_SWAP=TRUE\n");
            assertContains(out, "Local Address ");
        }
    }

    @Test
    public void aSecondServerIsToldWhatIsTaken() {
        try (ToolThread first = new ToolThread("dtestx" + ANYWHERE);
                ToolThread second = new ToolThread(
                        "dtestx --port 0 --qualifier " + first.place().group(2))) {
            assertContains(second.fails(), "choose another qualifier with --qualifier");
        }
    }

    @DataProvider
    public Object[][] lines() {
        return new Object[][] {
            {"--help", 0, "31112"},
            {"--help", 0, "-U=N"},
            {"-b 15", 2, "-b must be at least 16, not 15"},
            {"-b much", 2, "'much'"},
            {"-U 0", 2, "-U must be at least 1"},
            {"-U", 2, "'-U'"},
            {"-c", 2, "-c needs -h HOST"},
            {"--pair -h localhost", 2, "takes no -h"},
            {"-P ofa-v2-scif-m", 1, "ofa-v2-scif0-m"},
            {"-q -P ofa-v2-scif-m", 1, "ofa-v2-scif0-m"},
        };
    }

    @Test(dataProvider = "lines")
    public void helpSucceedsAndAMistakeIsNamed(String flags, int status, String expected) {
        try (ToolThread tool = new ToolThread("dtestx " + flags)) {
            assertContains(tool.endsWith(status), expected);
        }
    }
}
