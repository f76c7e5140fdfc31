package org.jdapl.tests.interop;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtestx against C's, in both roles, and against itself in the modes that C cannot run on RoCE. */
public final class DtestxInterop {
    private static final Sides SIDES = new Sides("dtestx");
    private static final String C_LISTENING = "waiting to snd addr";
    private static final String CONNECTED = "^Connected!";
    private static final String RESULTS = "^ (.*) test (?:- )?PASSED$";
    private static final List<String> RELIABLE_RESULTS =
            List.of("RDMA_WRITE_WITH_IMMEDIATE_DATA", "CMP_SWAP", "FETCH_ADD", "IB extension test - immed/atomic");

    private static final List<String> DATAGRAM_RESULTS = List.of("IB extension test - UD");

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
            server.await(C_LISTENING);
            try (Program client = SIDES.ours(transport, "-h " + Transport.host())) {
                client.await(CONNECTED);
                turn.close();
                assertBothPass(client, server, resultsWithC(transport));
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
                assertBothPass(server, client, resultsWithC(transport));
                client.assertFinds("rdma buffer \\S+ contains: (.*)", List.of("Server data"));
            }
        }
    }

    @DataProvider
    public Object[][] datagramsSharedWithC() {
        return Transport.datagramsSharedWithC()
                .flatMap(transport -> Stream.of("-u", "-u -m", "-U 1", "-U 2 -m -b 1024")
                        .map(flags -> new Object[] {transport, flags}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "datagramsSharedWithC")
    public void ourDatagramClientAndCsServer(Transport transport, String flags)
            throws IOException, InterruptedException {
        try (Program server = SIDES.c(transport, flags + " -s")) {
            server.await(C_LISTENING);
            try (Program client = SIDES.ours(transport, flags + " -c -h " + Transport.host())) {
                assertBothPass(client, server, DATAGRAM_RESULTS);
            }
        }
    }

    @Test(dataProvider = "datagramsSharedWithC")
    public void ourDatagramServerAndCsClient(Transport transport, String flags)
            throws IOException, InterruptedException {
        try (Program server = SIDES.ours(transport, flags + " -s")) {
            server.await(Sides.PLACE);
            try (Program client = SIDES.c(transport, flags + " -c -h " + Transport.host())) {
                assertBothPass(server, client, DATAGRAM_RESULTS);
            }
        }
    }

    @DataProvider
    public Object[][] betweenOurselves() {
        return new Object[][] {
            {Transport.SCM, "-u", DATAGRAM_RESULTS},
            {Transport.SCM, "-U 2 -m -b 65536", DATAGRAM_RESULTS},
            {Transport.UCM, "-u -m", DATAGRAM_RESULTS},
            {Transport.MCM, "-U 2 -b 65536", DATAGRAM_RESULTS},
            {Transport.UCM, "-b 4096", RELIABLE_RESULTS},
            {Transport.MCM, "-b 4096", RELIABLE_RESULTS},
        };
    }

    @Test(dataProvider = "betweenOurselves")
    public void ourClientAndOurServer(Transport transport, String flags, List<String> results)
            throws InterruptedException {
        try (Program server = SIDES.ours(transport, flags + " --port 0 --qualifier 0")) {
            try (Program client = SIDES.ours(transport, flags + " -c" + Sides.clientFlagsFor(server))) {
                assertBothPass(client, server, results);
            }
        }
    }

    @Test
    public void cmaIsRefusedForDatagrams() {
        try (Program server = SIDES.ours(Transport.CMA, "-u --port 0 --qualifier 0")) {
            server.failsWith("cannot connect datagram endpoints");
        }
    }

    private static List<String> resultsWithC(Transport transport) {
        return transport.hasReadsAndAtomicsInC()
                ? RELIABLE_RESULTS
                : List.of("RDMA_WRITE_WITH_IMMEDIATE_DATA", "IB extension test - immed/atomic");
    }

    private static void assertBothPass(Program ours, Program peer, List<String> results) {
        Sides.succeed(ours, peer);
        ours.assertFinds(RESULTS, results);
        peer.assertFinds(RESULTS, results);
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
