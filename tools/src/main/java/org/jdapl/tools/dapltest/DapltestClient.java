package org.jdapl.tools.dapltest;

import java.time.Duration;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dapltest.run.ConnectionGroup;
import org.jdapl.tools.dapltest.run.DapltestOutput;
import org.jdapl.tools.dapltest.run.PerformanceClient;
import org.jdapl.tools.dapltest.run.TestConnection;
import org.jdapl.tools.dapltest.run.TestSide;
import org.jdapl.tools.dapltest.run.Transaction;
import org.jdapl.tools.dapltest.run.TransferBuffers;
import org.jdapl.tools.dapltest.wire.ClientFlags;
import org.jdapl.tools.dapltest.wire.ClientInfo;
import org.jdapl.tools.dapltest.wire.PerformanceRequest;
import org.jdapl.tools.dapltest.wire.QuitRequest;
import org.jdapl.tools.dapltest.wire.ServerInfo;
import org.jdapl.tools.dapltest.wire.TestRequest;
import org.jdapl.tools.dapltest.wire.TransactionRequest;
import org.jdapl.tools.pair.Requirements;

/** Sends a server one request, and runs the client's side of its test. */
final class DapltestClient {
    /** A script may start the client along with the server, and a busy server rejects. */
    private static final Duration RETRY_FOR = Duration.ofSeconds(10);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(250);

    /** C's server keeps the connection of a quit until its running tests have ended. */
    private static final Duration QUIT_LINGER = Duration.ofSeconds(1);

    private final TestSide side;
    private final ClientFlags flags;
    private final IaAddress server;

    DapltestClient(TestSide side, ClientFlags flags) {
        this.side = side;
        this.flags = flags;
        server = Requirements.requireFindable(side.adapter(), "-s", IaAddress.of(flags.server()));
    }

    /** The test's objects are created first, because C's server waits for ever for a client that fails later. */
    void run(TestRequest request, long maxMemory) throws InterruptedException {
        DapltestOutput output = side.output();
        output.say("Server Name: " + flags.server() + " ");
        output.say("Server Net Address: " + server);
        output.say("DT_cs_Client: Starting Test ... ");
        output.trace("Client: asks for " + request);
        TransferBuffers.requireFeasible(side.adapter(), request, maxMemory);
        if (request instanceof TransactionRequest transaction) {
            try (Transaction test = new Transaction(side, transaction)) {
                runWithServer(request, qualifier -> test.runAgainst(server, qualifier));
            }
        } else if (request instanceof PerformanceRequest performance) {
            try (PerformanceClient test = new PerformanceClient(side, performance)) {
                runWithServer(request, qualifier -> test.runAgainst(server, qualifier));
            }
        } else {
            runWithServer(request, qualifier -> {});
        }
    }

    private void runWithServer(TestRequest request, DataPhase test) throws InterruptedException {
        long start = System.nanoTime();
        long retryNanos = Math.min(RETRY_FOR.toNanos(), side.timeout().toNanos());
        while (true) {
            try (ConnectionGroup group = new ConnectionGroup(side, 1)) {
                TestConnection control =
                        group.add("the control connection", group.options(), TestRequest.MESSAGE_BYTES);
                control.expectMessage(TestRequest.MESSAGE_BYTES);
                control.connect(server, flags.qualifier(), new byte[0]);
                Event outcome = control.awaitOutcome();
                if (outcome.type() == EventType.ESTABLISHED) {
                    runOn(control, request, test);
                    return;
                }
                boolean rejected =
                        outcome.type() == EventType.PEER_REJECTED || outcome.type() == EventType.NON_PEER_REJECTED;
                if (!rejected || System.nanoTime() - start > retryNanos) {
                    throw new CommandException("cannot connect to a dapltest server at " + flags.server()
                            + ", qualifier " + flags.qualifier() + ": " + Text.describe(outcome)
                            + (outcome.type() == EventType.PEER_REJECTED
                                    ? "; the server may have too many clients"
                                    : ""));
                }
            }
            Thread.sleep(RETRY_PAUSE.toMillis());
        }
    }

    private void runOn(TestConnection control, TestRequest request, DataPhase test) throws InterruptedException {
        control.sendMessage(ClientInfo.encode(request));
        control.sendMessage(request.encode(flags));
        test.run(ServerInfo.decode(control.awaitMessage("the server's answer")));
        if (request instanceof QuitRequest) {
            // A disconnect now could overtake the acknowledgement of the answer, and flush the server's send.
            control.awaitEndWithin(QUIT_LINGER);
        }
        // The server has normally disconnected by now. With scm, C's server does that only for its first client.
        control.endpoint().disconnect();
        control.awaitEnd();
    }

    private interface DataPhase {
        void run(long firstQualifier) throws InterruptedException;
    }
}
