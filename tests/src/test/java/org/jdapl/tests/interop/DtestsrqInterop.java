package org.jdapl.tests.interop;

import static org.jdapl.tests.support.Waiting.TIMEOUT;

import java.io.IOException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtestsrq against C's, in both roles, and against itself where C cannot run on RoCE. */
public final class DtestsrqInterop {
    private static final Sides SIDES = new Sides("dtestsrq");
    private static final String READY = "server ready on port (\\d+)\\n";

    @DataProvider
    public Object[][] pairs() {
        // With a shared queue, C cannot end more than one connection on Soft-RoCE.
        return Transport.SHARED_WITH_C.stream()
                .flatMap(transport -> Stream.of(
                        new Object[] {transport, "-S 0 -c 4 -B 4 -t 5", "RC none SRQ"},
                        new Object[] {transport, "-B 4 -t 5", "RC SRQ"}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "pairs")
    public void ourClientAndCsServer(Transport transport, String flags, String name)
            throws IOException, InterruptedException {
        try (Program server = SIDES.c(transport, flags)) {
            server.await(READY);
            try (Program client = startOurs(transport, flags + " -h " + Transport.host())) {
                assertBothPass(client, server, name);
            }
        }
    }

    @Test(dataProvider = "pairs")
    public void ourServerAndCsClient(Transport transport, String flags, String name)
            throws IOException, InterruptedException {
        try (Program server = startOurs(transport, flags)) {
            server.await(READY);
            try (Program client = SIDES.c(transport, flags + " -h " + Transport.host())) {
                assertBothPass(client, server, name);
            }
        }
    }

    @DataProvider
    public Object[][] modesBeyondC() {
        return new Object[][] {
            {Transport.SCM, "-u", "UD SRQ"},
            {Transport.UCM, "-u -S 0", "UD none SRQ"},
            {Transport.MCM, "-u -b 4096", "UD SRQ"},
            {Transport.UCM, "-S 1", "RC SRQ"}
        };
    }

    @Test(dataProvider = "modesBeyondC")
    public void ourClientAndOurServer(Transport transport, String mode, String name) throws InterruptedException {
        String flags = "-c 4 -B 4 -t 5 " + mode;
        try (Program server = startOurs(transport, flags + " -p 0")) {
            MatchResult place = server.await("Local Address (\\S+).*\\n " + READY);
            try (Program client = startOurs(transport, flags + " -h " + place.group(1) + " -p " + place.group(2))) {
                assertBothPass(client, server, name);
            }
        }
    }

    @Test
    public void aClientOnUcmNeedsMoreThanTheHost() {
        try (Program client = startOurs(Transport.UCM, "-h " + Transport.host())) {
            client.failsWith("give -h the Local Address");
        }
    }

    private static void assertBothPass(Program client, Program server, String name) {
        Sides.succeed(client, server);
        for (Program side : List.of(client, server)) {
            side.assertFinds("^ DAPL (.*)$", List.of(name + " Test Complete."));
        }
    }

    private static Program startOurs(Transport transport, String flags) {
        return SIDES.ours(transport, flags + " --timeout " + TIMEOUT.toSeconds());
    }
}
