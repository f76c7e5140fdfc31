package org.jdapl.tests.interop;

import java.io.IOException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtestcm against C's, in both roles, and against itself where C cannot run on RoCE. C's TCP port is fixed. */
public final class DtestcmInterop {
    private static final String LISTENING = "Server is waiting for client connection";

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
        try (Program server = startC(transport, flags)) {
            server.await(LISTENING);
            try (Program client = startOurs(transport, flags + " -h " + Transport.host())) {
                judge(client, "Client", count);
                judge(server, "Server", count);
            }
        }
    }

    @Test(dataProvider = "pairs")
    public void ourServerAndCsClient(Transport transport, int count, String flags)
            throws IOException, InterruptedException {
        try (Program server = startOurs(transport, flags)) {
            server.await(LISTENING);
            try (Program client = startC(transport, flags + " -h " + Transport.host())) {
                judge(server, "Server", count);
                judge(client, "Client", count);
            }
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
        try (Program server = startOurs(transport, flags + " --port 0 -p 0")) {
            MatchResult place = server.await("TCP port (\\d+), qualifier (\\d+)\\n");
            try (Program client =
                    startOurs(transport, flags + " -h 127.0.0.1 --port " + place.group(1) + " -p " + place.group(2))) {
                judge(client, "Client", 10);
                judge(server, "Server", 10);
            }
        }
    }

    private static void judge(Program side, String role, int count) {
        side.succeeds();
        side.assertFinds("^ ALL (.*)$", List.of(count + " CONNECTED on " + role + "!"));
        side.assertFinds("^ DAPL (.*)$", List.of("Connection Test Complete."));
    }

    private static Program startC(Transport transport, String flags) throws IOException {
        return Program.start(words("stdbuf -oL dtestcm -P " + transport.entry() + " " + flags));
    }

    private static Program startOurs(Transport transport, String flags) {
        return Program.inThisJvm(words("dtestcm -P " + transport.entry() + " " + flags));
    }

    private static List<String> words(String line) {
        return List.of(line.split(" ", -1));
    }
}
