package org.jdapl.tools.dtest.cm;

import java.util.concurrent.Callable;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.dtest.common.DtestOutput;
import org.jdapl.tools.pair.Listeners;
import org.jdapl.tools.pair.OutOfBandOptions;
import org.jdapl.tools.pair.OutOfBandSync;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs one side of dtestcm from its opening to its verdict. */
@Command(
        name = "dtestcm",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Opens and closes many connections, and times them. The peer may be C's dtestcm.",
        footer = "%nGive both sides the same -c, -b, -m, -u and -p.")
public final class DtestcmCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    OutOfBandOptions side = new OutOfBandOptions();

    @Mixin
    DtestcmOptions flags = new DtestcmOptions();

    @Mixin
    HelpOption help = new HelpOption();

    @Option(names = "-p", order = 7, paramLabel = "N", description = "The same as --qualifier.")
    void setQualifier(int qualifier) {
        side.setQualifier(qualifier);
    }

    @Override
    public Integer call() throws InterruptedException {
        flags.validate(command);
        return side.run(this::runSide);
    }

    private int runSide() throws InterruptedException {
        DtestOutput transcript = new DtestOutput(command.commandLine().getOut(), flags.verbose);
        DtestcmFigures figures = new DtestcmFigures();
        try (OutOfBandSync meeting = new OutOfBandSync(side, transcript::say)) {
            String entry = meeting.entry();
            transcript.say("Running " + (side.isServer() ? "server" : "client") + " on " + entry + " with "
                    + flags.connections + (flags.datagrams ? " UD" : " RC") + " connections");
            try (InterfaceAdapter adapter = figures.create("open", () -> Dat.open(entry))) {
                transcript.trace("Local Address " + adapter.address());
                test(adapter, meeting, figures, transcript);
            }
        }
        transcript.say("DAPL Connection Test Complete.");
        figures.lines().forEach(transcript::say);
        return ExitCode.OK;
    }

    private void test(InterfaceAdapter adapter, OutOfBandSync meeting, DtestcmFigures figures, DtestOutput transcript)
            throws InterruptedException {
        DtestcmResources resources = new DtestcmResources(adapter, flags, figures);
        DtestcmWaiter waiter = new DtestcmWaiter(meeting, flags.waiting);
        ConnectionSet connections = new ConnectionSet(resources.events, waiter, side.isServer(), flags.serviceType());
        ConnectPhase handshakes = new ConnectPhase(resources.endpoints, connections, flags, transcript);
        if (side.isServer()) {
            EventDispatcher requests = adapter.createEventDispatcher(resources.events.capacity());
            meeting.invite(Listeners.open(requests, side.qualifier(), flags.qualifiers()));
            handshakes.acceptAll(requests, waiter);
        } else {
            long start = System.nanoTime();
            handshakes.connectAll(meeting.serverAddress(), side.qualifier());
            figures.connections(flags.connections, System.nanoTime() - start, waiter.emptyPolls());
        }
        transcript.say("ALL " + flags.connections + " CONNECTED on " + (side.isServer() ? "Server!" : "Client!"));
        connections.part();
        if (flags.datagrams && !side.isServer()) {
            // With no disconnect to wait for, this side could be gone when the server misses a confirmation.
            meeting.outlivePeer();
        }
        resources.free();
    }
}
