package org.jdapl.tests.interop;

import static org.jdapl.tests.interop.Sides.words;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jdapl.tests.support.DapltestLines;
import org.jdapl.tests.support.Jvm;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.tools.CorruptingProvider;
import org.jdapl.tools.Main;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dapltest against C's, in both roles, and against itself. C exits with 0 after a failure, so its output is judged. */
public final class DapltestInterop {
    private static final String READY = "^Dapltest: Service Point Ready";
    private static final String FINISHED = "^Server: (Transaction Test Finished|Finished performance test.  Exiting)";
    private static final String ERRORS = "^(.*Error.*)$";
    private static final int RANDOM_LISTS = Integer.getInteger("jdapl.test.lists", 12);

    /** Whose program a side is. */
    public enum Build {
        C,
        OURS
    }

    @DataProvider
    public Object[][] withC() {
        return Transport.SHARED_WITH_C.stream()
                .flatMap(transport -> Stream.of(
                        new Object[] {transport, Build.C, Build.OURS}, new Object[] {transport, Build.OURS, Build.C}))
                .toArray(Object[][]::new);
    }

    @DataProvider
    public Object[] transports() {
        return Transport.SHARED_WITH_C.toArray();
    }

    @Test(dataProvider = "transports")
    public void twoOfOursPassTheAcceptanceList(Transport transport) throws IOException, InterruptedException {
        assertAllPass(transport, Build.OURS, Build.OURS, DapltestLines.ACCEPTANCE);
    }

    @Test(dataProvider = "withC")
    public void theAcceptanceListPasses(Transport transport, Build server, Build client)
            throws IOException, InterruptedException {
        assertAllPass(transport, server, client, DapltestLines.ACCEPTANCE);
    }

    @Test(dataProvider = "withC")
    public void randomListsPass(Transport transport, Build server, Build client)
            throws IOException, InterruptedException {
        assertAllPass(transport, server, client, DapltestLines.random(RANDOM_LISTS));
    }

    /** Without -p, the client asks for all the depth and all the reads that its device has. */
    @Test(dataProvider = "withC")
    public void pipelinesOfAnyDepthPass(Transport transport, Build server, Build client)
            throws IOException, InterruptedException {
        assertAllPass(
                transport, server, client, List.of("-T P -i 2 RW 300 2", "-T P -i 300 RR 1", "-T P -i 1500 RW 64"));
    }

    @DataProvider
    public Object[][] corruptions() {
        return new Object[][] {
            {true, "server RW", "postRdmaWrite", Build.C},
            {false, "client RW", "postRdmaWrite", Build.C},
            {true, "server RR", "postRdmaRead", Build.OURS},
            {false, "client RR", "postRdmaRead", Build.OURS}
        };
    }

    /** The provider of our side changes one byte of the third iteration: as it leaves for C, or as it comes from C. */
    @Test(dataProvider = "corruptions")
    public void aWrongByteIsReported(boolean weServe, String operation, String method, Build reporter)
            throws IOException, InterruptedException {
        Transport transport = Transport.SHARED_WITH_C.get(0);
        String serverLine = "-T S -D " + transport.entry();
        String clientLine = clientLine(transport, "-T T -i 9 -V " + operation + " 512 2");
        try (Scratch scratch = new Scratch()) {
            List<String> ours =
                    new ArrayList<>(Jvm.command(Main.class.getName()).command());
            ours.addAll(
                    ours.size() - 1,
                    List.of(CorruptingProvider.install(scratch.directory(), method + " 3 777", transport.entry())));
            ours.addAll(words("dapltest " + (weServe ? serverLine : clientLine)));
            try (Program server = weServe ? Program.start(ours) : start(Build.C, serverLine)) {
                server.await(READY);
                try (Program client = weServe ? start(Build.C, clientLine) : Program.start(ours)) {
                    if (reporter == Build.C) {
                        (weServe ? client : server).await("(?s)Validation Error.*Expected 3 Got 13");
                    } else {
                        (weServe ? server : client)
                                .await("Validation Error: .* of iteration 2 .*: byte 777 is 0x13, not 0x03");
                    }
                    if (weServe) {
                        server.await("Error with the client at ");
                    } else {
                        client.failsWith("jdapl dapltest: ");
                    }
                }
            }
        }
    }

    @Test
    public void csClientEndsAtOurRefusalAndTheNextIsServed() throws IOException, InterruptedException {
        Transport transport = Transport.SHARED_WITH_C.get(0);
        try (Program server = start(Build.OURS, "-T S --max-memory 1M -D " + transport.entry())) {
            server.await(READY);
            try (Program client = start(Build.C, clientLine(transport, "-T P -i 1 RW 2000000"))) {
                client.succeeds();
                client.assertFinds("(?i)(version mismatch|^raw: )", List.of("VERSION MISMATCH"));
            }
            server.await("Error with the client at .*, but --max-memory is 1048576");
            assertPasses(Build.C, clientLine(transport, DapltestLines.ACCEPTANCE.get(0)), server);
            assertPasses(Build.C, clientLine(transport, DapltestLines.QUIT), server);
            server.succeeds();
        }
    }

    /** Our server sees nothing of the reads, and writes no bytes each time that its timeout has passed. */
    @Test
    public void csClientOutlastsTheTimeoutOfOurServer() throws IOException, InterruptedException {
        Transport transport = Transport.SHARED_WITH_C.get(0);
        try (Program server = start(Build.OURS, "-T S -d --timeout 5 -D " + transport.entry())) {
            server.await(READY);
            try (Program client = start(Build.C, clientLine(transport, "-T P -i 2000000000 -p 1 RR 1"))) {
                server.await("(?s)still there.*still there.*still there");
                client.assertFinds(ERRORS, List.of());
                server.assertFinds(ERRORS, List.of());
                client.kill();
                server.await("Error with the client at ");
            }
        }
    }

    @Test
    public void ourLimitTestReachesItsCountOnTheDevice() {
        try (Program limits = Program.inThisJvm(words("dapltest -T L -m 20 -w 2 --max-memory 4M -D "
                + Transport.SHARED_WITH_C.get(0).entry()))) {
            limits.succeeds();
            limits.assertFinds("^LimitTest: .*: (\\d+)$", Collections.nCopies(9, "20"));
            limits.assertFinds("Largest LMR was (\\w+)", List.of("0x400000"));
        }
    }

    private static void assertAllPass(Transport transport, Build serverBuild, Build clientBuild, List<String> lines)
            throws IOException, InterruptedException {
        try (Program server = start(serverBuild, "-T S -D " + transport.entry())) {
            server.await(READY);
            for (String line : lines) {
                assertPasses(clientBuild, clientLine(transport, line), server);
            }
            assertPasses(clientBuild, clientLine(transport, DapltestLines.QUIT), server);
            server.succeeds();
            server.await("^DT_cs_Server \\(" + transport.entry() + "\\):  Exiting\\.$");
            server.assertFinds(ERRORS, List.of());
            assertEquals(server.findAll(FINISHED).size(), lines.size(), server.toString());
        }
    }

    private static void assertPasses(Build build, String line, Program server) throws IOException {
        try (Program client = start(build, line)) {
            client.succeeds();
            client.assertFinds(ERRORS, List.of());
            client.assertFinds(
                    "^(Total WQE|raw: )",
                    line.startsWith("-T T")
                            ? List.of("Total WQE")
                            : line.startsWith("-T P") ? List.of("raw: ") : List.of());
        } catch (AssertionError failure) {
            throw new AssertionError("a client failed against " + server, failure);
        }
    }

    private static String clientLine(Transport transport, String line) {
        return DapltestLines.with(line, "-D " + transport.entry() + " -s " + Transport.host());
    }

    private static Program start(Build build, String line) throws IOException {
        if (build == Build.C) {
            return Program.start(words("stdbuf -oL dapltest " + line));
        }
        return Program.inThisJvm(
                words("dapltest " + line + (line.contains("--timeout") ? "" : " --timeout " + TIMEOUT.toSeconds())));
    }
}
