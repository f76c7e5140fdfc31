package org.jdapl.tests.interop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.regex.MatchResult;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtestx against C's, in both roles, and against itself in the modes that C cannot run on RoCE. */
public final class DtestxInterop {
    private static final String CONNECTED = "^Connected!";
    private static final String LISTENING = "TCP port (\\d+), qualifier (\\d+)\\n";
    private static final String VERDICTS = "^ (.*) test (?:- )?PASSED$";
    private static final List<String> RELIABLE_VERDICTS =
            List.of("RDMA_WRITE_WITH_IMMEDIATE_DATA", "CMP_SWAP", "FETCH_ADD", "IB extension test - immed/atomic");

    /** C's TCP port is fixed, but a pair needs it only until it has connected. Then it sleeps beside the next. */
    private final Semaphore recordPort = new Semaphore(1);

    @DataProvider(parallel = true)
    public Object[] sharedWithC() {
        return Transport.SHARED_WITH_C.toArray();
    }

    @Test(dataProvider = "sharedWithC")
    public void ourClientAndCsServer(Transport transport) throws IOException, InterruptedException {
        try (Turn turn = new Turn();
                Program server = startC(transport, "-s")) {
            server.await("waiting to snd addr");
            try (Program client = Program.inThisJvm(command(transport, "-h " + Transport.host()))) {
                client.await(CONNECTED);
                turn.close();
                judge(client, server);
                server.assertFinds("rdma buffer \\S+ contains: (.*)", List.of("Client written data"));
            }
        }
    }

    @Test(dataProvider = "sharedWithC")
    public void ourServerAndCsClient(Transport transport) throws IOException, InterruptedException {
        try (Turn turn = new Turn();
                Program server = Program.inThisJvm(command(transport, "-s"))) {
            server.await(LISTENING);
            try (Program client = startC(transport, "-h " + Transport.host())) {
                server.await(CONNECTED);
                turn.close();
                judge(server, client);
                client.assertFinds("rdma buffer \\S+ contains: (.*)", List.of("Server data"));
            }
        }
    }

    @DataProvider
    public Object[][] betweenOurselves() {
        List<String> datagrams = List.of("IB extension test - UD");
        return new Object[][] {
            {Transport.SCM, "-u", datagrams},
            {Transport.SCM, "-U 2 -m -b 65536", datagrams},
            {Transport.UCM, "-u -m", datagrams},
            {Transport.MCM, "-U 2 -b 65536", datagrams},
            {Transport.UCM, "-b 4096", RELIABLE_VERDICTS},
            {Transport.MCM, "-b 4096", RELIABLE_VERDICTS},
        };
    }

    @Test(dataProvider = "betweenOurselves")
    public void ourClientAndOurServer(Transport transport, String flags, List<String> verdicts)
            throws InterruptedException {
        try (Program server = Program.inThisJvm(command(transport, flags + " --port 0 --qualifier 0"))) {
            MatchResult place = server.await(LISTENING);
            String where = " -c -h 127.0.0.1 --port " + place.group(1) + " --qualifier " + place.group(2);
            try (Program client = Program.inThisJvm(command(transport, flags + where))) {
                for (Program side : List.of(client, server)) {
                    side.succeeds();
                    side.assertFinds(VERDICTS, verdicts);
                }
            }
        }
    }

    private static void judge(Program ours, Program c) {
        try {
            ours.succeeds();
        } catch (AssertionError failure) {
            throw new AssertionError("ours failed against " + c, failure);
        }
        c.succeeds();
        ours.assertFinds(VERDICTS, RELIABLE_VERDICTS);
        c.assertFinds(VERDICTS, RELIABLE_VERDICTS);
    }

    private static Program startC(Transport transport, String flags) throws IOException {
        List<String> command = new ArrayList<>(List.of("stdbuf", "-oL"));
        command.addAll(command(transport, flags));
        return Program.start(command);
    }

    private static List<String> command(Transport transport, String flags) {
        return List.of(("dtestx -P " + transport.entry() + " " + flags).split(" ", -1));
    }

    /** A pair's hold on the port. */
    private final class Turn implements AutoCloseable {
        private boolean over;

        Turn() throws InterruptedException {
            recordPort.acquire();
        }

        @Override
        public void close() {
            if (!over) {
                over = true;
                recordPort.release();
            }
        }
    }
}
