package org.jdapl.tools.dtest.srq;

import java.util.List;
import java.util.concurrent.Callable;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.dtest.common.DtestOutput;
import org.jdapl.tools.pair.Listeners;
import org.jdapl.tools.pair.Requirements;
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
    DirectAddressOptions side = new DirectAddressOptions();

    @Mixin
    DtestsrqOptions flags = new DtestsrqOptions();

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() throws InterruptedException {
        flags.validate(command);
        return side.run(this::runSide);
    }

    private int runSide() throws InterruptedException {
        DtestOutput transcript = new DtestOutput(command.commandLine().getOut(), flags.verbose);
        try (InterfaceAdapter adapter = Dat.open(side.entry)) {
            Requirements.requireConnects(adapter, flags.serviceType());
            int size = flags.size(adapter, command);
            transcript.say(Text.format(
                    "Running %s test as %s on %s with %d connections, %d bursts of %d messages of %d bytes",
                    flags.mode(), role(), side.entry, flags.connections, flags.rounds, flags.burst, size));
            transcript.say("Local Address " + describe(adapter.address()));
            test(adapter, new DtestsrqResources(adapter, flags, side.isServer(), size), transcript);
        }
        transcript.say("DAPL " + flags.mode() + " Test Complete.");
        return ExitCode.OK;
    }

    private void test(InterfaceAdapter adapter, DtestsrqResources resources, DtestOutput transcript)
            throws InterruptedException {
        DtestsrqWaiter waiter = new DtestsrqWaiter(resources.connections, flags.timeout());
        ConnectionSet connections =
                new ConnectionSet(resources.connections, waiter, side.isServer(), flags.serviceType());
        SrqConnectPhase handshakes = new SrqConnectPhase(resources, connections, waiter, flags);
        List<SrqConnection> links;
        if (side.isServer()) {
            resources.postAllReceives();
            links = handshakes.acceptAll(listen(adapter, transcript));
        } else {
            links = handshakes.connectAll(side.server(adapter), side.qualifier());
            // Only now, since a refused connect would have flushed them. The server just answers, so this is in time.
            resources.postAllReceives();
        }
        transcript.say("ALL " + flags.connections + " CONNECTED on " + role() + "!");
        BurstPhase rounds = new BurstPhase(resources, links, waiter, flags, side.isServer(), transcript);
        rounds.run();
        connections.part();
        rounds.requireNoSurplus();
    }

    private EventDispatcher listen(InterfaceAdapter adapter, DtestOutput transcript) {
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
