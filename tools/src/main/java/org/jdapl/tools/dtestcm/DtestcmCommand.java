package org.jdapl.tools.dtestcm;

import java.util.concurrent.Callable;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.common.Connections;
import org.jdapl.tools.common.HelpOption;
import org.jdapl.tools.common.Listeners;
import org.jdapl.tools.common.Meeting;
import org.jdapl.tools.common.SideOptions;
import org.jdapl.tools.common.Transcript;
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
    SideOptions side = new SideOptions();

    @Mixin
    Flags flags = new Flags();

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
        Transcript transcript = new Transcript(command.commandLine().getOut(), flags.verbose);
        Figures figures = new Figures();
        try (Meeting meeting = new Meeting(side, transcript::say)) {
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

    private void test(InterfaceAdapter adapter, Meeting meeting, Figures figures, Transcript transcript)
            throws InterruptedException {
        Resources resources = new Resources(adapter, flags, figures);
        Waiter waiter = new Waiter(meeting, flags.waiting);
        Connections connections = new Connections(resources.events, waiter, side.isServer(), flags.serviceType());
        Handshakes handshakes = new Handshakes(resources.endpoints, connections, flags, transcript);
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
