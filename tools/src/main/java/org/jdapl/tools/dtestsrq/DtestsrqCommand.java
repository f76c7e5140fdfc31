package org.jdapl.tools.dtestsrq;

import java.util.List;
import java.util.concurrent.Callable;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.common.Connections;
import org.jdapl.tools.common.HelpOption;
import org.jdapl.tools.common.Listeners;
import org.jdapl.tools.common.Needs;
import org.jdapl.tools.common.Text;
import org.jdapl.tools.common.Transcript;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Runs one side of dtestsrq from its opening to its verdict. */
@Command(
        name = "dtestsrq",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Moves and checks messages on connections that share a receive queue."
                + " The peer may be C's dtestsrq.",
        footer = "%nGive both sides the same -P, -p, -c, -B, -t, -b and -u. HOST may also be the Local Address"
                + " that the server prints, which ucm entries need.")
public final class DtestsrqCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    DirectSideOptions side = new DirectSideOptions();

    @Mixin
    Flags flags = new Flags();

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() throws InterruptedException {
        flags.validate(command);
        return side.run(this::runSide);
    }

    private int runSide() throws InterruptedException {
        Transcript transcript = new Transcript(command.commandLine().getOut(), flags.verbose);
        try (InterfaceAdapter adapter = Dat.open(side.entry)) {
            Needs.requireConnects(adapter, flags.serviceType());
            int size = flags.size(adapter, command);
            transcript.say(Text.format(
                    "Running %s test as %s on %s with %d connections, %d bursts of %d messages of %d bytes",
                    flags.mode(), role(), side.entry, flags.connections, flags.rounds, flags.burst, size));
            transcript.say("Local Address " + describe(adapter.address()));
            test(adapter, new Resources(adapter, flags, side.isServer(), size), transcript);
        }
        transcript.say("DAPL " + flags.mode() + " Test Complete.");
        return ExitCode.OK;
    }

    private void test(InterfaceAdapter adapter, Resources resources, Transcript transcript)
            throws InterruptedException {
        Waiter waiter = new Waiter(resources.connections, flags.timeout());
        Connections connections = new Connections(resources.connections, waiter, side.isServer(), flags.serviceType());
        Handshakes handshakes = new Handshakes(resources, connections, waiter, flags);
        List<Link> links;
        if (side.isServer()) {
            resources.postAllReceives();
            links = handshakes.acceptAll(listen(adapter, transcript));
        } else {
            links = handshakes.connectAll(side.server(adapter), side.qualifier());
            // Only now, since a refused connect would have flushed them. The server just answers, so this is in time.
            resources.postAllReceives();
        }
        transcript.say("ALL " + flags.connections + " CONNECTED on " + role() + "!");
        Rounds rounds = new Rounds(resources, links, waiter, flags, side.isServer(), transcript);
        rounds.run();
        connections.part();
        rounds.requireNoSurplus();
    }

    private EventDispatcher listen(InterfaceAdapter adapter, Transcript transcript) {
        EventDispatcher requests = adapter.createEventDispatcher(flags.connections);
        long qualifier = Listeners.open(requests, side.qualifier()).qualifier();
        transcript.say("server ready on port " + qualifier);
        side.announce(adapter.address().toString(), qualifier);
        return requests;
    }

    private String role() {
        return side.isServer() ? "server" : "client";
    }

    private static String describe(IaAddress address) {
        return address.isFabric()
                ? Text.format("%s flowinfo(QPN)=0x%x, port(LID)=0x%x", address, address.queuePair(), address.lid())
                : address.toString();
    }
}
