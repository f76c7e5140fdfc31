package org.jdapl.tests.interop;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtestx against C's, in both roles, and against itself in the modes that C cannot run on RoCE. */
public final class DtestxInterop {
    private static final Sides SIDES = new Sides("dtestx");
    private static final String CONNECTED = "^Connected!";
    private static final String RESULTS = "^ (.*) test (?:- )?PASSED$";
    private static final List<String> RELIABLE_RESULTS =
            List.of("RDMA_WRITE_WITH_IMMEDIATE_DATA", "CMP_SWAP", "FETCH_ADD", "IB extension test - immed/atomic");

    /**
     * C's TCP port is fixed, but a pair needs it only until it has connected. Then the pair sleeps while the next one
     * starts.
     */
    private final Semaphore recordPort = new Semaphore(1);

    @DataProvider(parallel = true)
    public Object[] sharedWithC() {
        return Transport.SHARED_WITH_C.toArray();
    }

    @Test(dataProvider = "sharedWithC")
    public void ourClientAndCsServer(Transport transport) throws IOException, InterruptedException {
        try (Turn turn = new Turn();
                Program server = SIDES.c(transport, "-s")) {
            server.await("waiting to snd addr");
            try (Program client = SIDES.ours(transport, "-h " + Transport.host())) {
                client.await(CONNECTED);
                turn.close();
                assertBothPass(client, server);
                server.assertFinds("rdma buffer \\S+ contains: (.*)", List.of("Client written data"));
            }
        }
    }

    @Test(dataProvider = "sharedWithC")
    public void ourServerAndCsClient(Transport transport) throws IOException, InterruptedException {
        try (Turn turn = new Turn();
                Program server = SIDES.ours(transport, "-s")) {
            server.await(Sides.PLACE);
            try (Program client = SIDES.c(transport, "-h " + Transport.host())) {
                server.await(CONNECTED);
                turn.close();
                assertBothPass(server, client);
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
            {Transport.UCM, "-b 4096", RELIABLE_RESULTS},
            {Transport.MCM, "-b 4096", RELIABLE_RESULTS},
        };
    }

    @Test(dataProvider = "betweenOurselves")
    public void ourClientAndOurServer(Transport transport, String flags, List<String> results)
            throws InterruptedException {
        try (Program server = SIDES.ours(transport, flags + " --port 0 --qualifier 0")) {
            try (Program client = SIDES.ours(transport, flags + " -c" + Sides.clientFlagsFor(server))) {
                Sides.succeed(client, server);
                for (Program side : List.of(client, server)) {
                    side.assertFinds(RESULTS, results);
                }
            }
        }
    }

    @Test
    public void cmaIsRefusedForDatagrams() {
        try (Program server = SIDES.ours(Transport.CMA, "-u --port 0 --qualifier 0")) {
            server.failsWith("cannot connect datagram endpoints");
        }
    }

    private static void assertBothPass(Program ours, Program c) {
        Sides.succeed(ours, c);
        ours.assertFinds(RESULTS, RELIABLE_RESULTS);
        c.assertFinds(RESULTS, RELIABLE_RESULTS);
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
