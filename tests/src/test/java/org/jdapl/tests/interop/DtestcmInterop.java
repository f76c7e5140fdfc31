package org.jdapl.tests.interop;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtestcm against C's, in both roles, and against itself where C cannot run on RoCE. C's TCP port is fixed. */
public final class DtestcmInterop {
    private static final Sides SIDES = new Sides("dtestcm");

    @DataProvider
    public Object[][] pairs() {
        return Transport.SHARED_WITH_C.stream()
                .flatMap(transport -> Stream.of(
                        new Object[] {transport, 10, "-c 10"}, new Object[] {transport, 20, "-c 20 -b 5 -m -w"}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "pairs")
    public void ourClientAndCsServer(Transport transport, int count, String flags)
            throws IOException, InterruptedException {
        try (Program server = SIDES.c(transport, flags)) {
            server.await("Conn server waiting for client");
            try (Program client = SIDES.ours(transport, flags + " -h " + Transport.host())) {
                assertBothPass(client, server, count);
            }
        }
    }

    @Test(dataProvider = "pairs")
    public void ourServerAndCsClient(Transport transport, int count, String flags)
            throws IOException, InterruptedException {
        try (Program server = SIDES.ours(transport, flags)) {
            server.await(Sides.PLACE);
            try (Program client = SIDES.c(transport, flags + " -h " + Transport.host())) {
                assertBothPass(client, server, count);
            }
        }
    }

    @DataProvider
    public Object[] datagramsSharedWithC() {
        return Transport.datagramsSharedWithC().toArray();
    }

    /** C asks for datagrams of 2,048 bytes, which the usual MTU of Soft-RoCE's interface does not allow. */
    @Test(dataProvider = "datagramsSharedWithC")
    public void eitherSideOfDatagramsMayBeOurs(Transport transport) throws IOException, InterruptedException {
        String flags = "-c 10 -b 5 -w -u";
        setMtuOfImitatedCard(4200);
        try {
            ourClientAndCsServer(transport, 10, flags);
            ourServerAndCsClient(transport, 10, flags);
        } finally {
            setMtuOfImitatedCard(1500);
        }
    }

    @DataProvider
    public Object[][] modesBeyondC() {
        return new Object[][] {
            {Transport.SCM, "-u"}, {Transport.UCM, "-u"}, {Transport.MCM, "-u"}, {Transport.UCM, "-m"}
        };
    }

    @Test(dataProvider = "modesBeyondC")
    public void ourClientAndOurServer(Transport transport, String mode) throws InterruptedException {
        String flags = "-c 10 -b 5 -w " + mode;
        try (Program server = SIDES.ours(transport, flags + " --port 0 -p 0")) {
            try (Program client = SIDES.ours(transport, flags + Sides.clientFlagsFor(server))) {
                assertBothPass(client, server, 10);
            }
        }
    }

    /** Cards are imitated only in the guest, so this changes no real machine. */
    private static void setMtuOfImitatedCard(int bytes) throws IOException {
        if (System.getenv("JDAPL_TEST_CARD") != null) {
            try (Program ip = Program.start(List.of("ip", "link", "set", "eth0", "mtu", Integer.toString(bytes)))) {
                ip.succeeds();
            }
        }
    }

    private static void assertBothPass(Program client, Program server, int count) {
        Sides.succeed(client, server);
        client.assertFinds("^ ALL (.*)$", List.of(count + " CONNECTED on Client!"));
        server.assertFinds("^ ALL (.*)$", List.of(count + " CONNECTED on Server!"));
        for (Program side : List.of(client, server)) {
            side.assertFinds("^ DAPL (.*)$", List.of("Connection Test Complete."));
        }
    }
}
