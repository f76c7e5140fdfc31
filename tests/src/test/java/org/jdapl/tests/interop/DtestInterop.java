package org.jdapl.tests.interop;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtest against C's, in both roles. C's port and qualifier are fixed, so the pairs run one at a time. */
public final class DtestInterop {
    private static final Sides SIDES = new Sides("dtest");
    /** Only a C peer finds a wrong byte order of the immediate data of -w. */
    private static final List<String> SMOKE_MODES = List.of("-b 4096 -B 10", "-b 4096 -B 10 -w");

    private static final List<String> OTHER_MODES = List.of(
            "-b 4096 -B 10 -p",
            "-b 4096 -B 10 -c",
            "-b 4096 -B 10 -u",
            "-b 4096 -B 10 -S 3 -t",
            "-b 4096 -B 10 -w -u",
            "-W -B 100",
            "-W -a -b 64 -B 10",
            "-D -b 4096 -B 100");

    private static final String LISTENING = "Server is waiting for client connection";

    @DataProvider
    public Object[][] smokePairs() {
        return onEach(Transport.SHARED_WITH_C.stream(), SMOKE_MODES);
    }

    /** These modes add nothing that the proxy would show C. */
    @DataProvider
    public Object[][] pairs() {
        return onEach(Transport.SHARED_WITH_C.stream().filter(transport -> !transport.isProxied()), OTHER_MODES);
    }

    @Test(dataProvider = "smokePairs", groups = Groups.SMOKE)
    public void eitherSideMayBeOurs(Transport transport, String flags) throws IOException, InterruptedException {
        ourClientAndCsServer(transport, flags);
        ourServerAndCsClient(transport, flags);
    }

    @Test(dataProvider = "pairs")
    public void ourClientAndCsServer(Transport transport, String flags) throws IOException, InterruptedException {
        try (Program server = startC(transport, flags + " -s")) {
            server.await(LISTENING);
            try (Program client = SIDES.ours(transport, flags + " -h " + Transport.host())) {
                assertBothPass(
                        client,
                        DtestOutput.client(flags).withC(transport),
                        server,
                        DtestOutput.server(flags).withC(transport));
            }
        }
    }

    @Test(dataProvider = "pairs")
    public void ourServerAndCsClient(Transport transport, String flags) throws IOException, InterruptedException {
        try (Program server = SIDES.ours(transport, flags + " -s")) {
            server.await(LISTENING);
            try (Program client = startC(transport, flags + " -h " + Transport.host())) {
                assertBothPass(
                        server,
                        DtestOutput.server(flags).withC(transport),
                        client,
                        DtestOutput.client(flags).withC(transport));
            }
        }
    }

    private static Object[][] onEach(Stream<Transport> transports, List<String> modes) {
        return transports
                .flatMap(transport -> modes.stream().map(flags -> new Object[] {transport, flags}))
                .toArray(Object[][]::new);
    }

    private static void assertBothPass(Program ours, DtestOutput ourSide, Program c, DtestOutput cSide) {
        Sides.succeed(ours, c);
        ourSide.check(ours);
        cSide.check(c);
        cSide.checkTraceOfC(c);
    }

    private static Program startC(Transport transport, String flags) throws IOException {
        // Only the trace shows what C found in the messages.
        return SIDES.c(transport, DtestOutput.server(flags).withC(transport).tradesMessages() ? flags + " -v" : flags);
    }
}
