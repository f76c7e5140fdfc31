package org.jdapl.tools.dtest.srq;

import java.util.List;
import java.util.concurrent.Callable;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.HelpText;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.dtest.common.DtestOutput;
import org.jdapl.tools.pair.EventWaiter;
import org.jdapl.tools.pair.Listeners;
import org.jdapl.tools.pair.Requirements;
import org.jdapl.tools.pair.RoleOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs one side of dtestsrq, from opening the adapter to printing the result. */
@Command(
        name = "dtestsrq",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Moves and checks messages on connections that share a receive queue.",
            "",
            "A shared receive queue (SRQ) is one pool of receive buffers for many connections. In each"
                    + " round, the client sends -B messages on every connection, and the server then sends as many"
                    + " back. Either side may be C DAPL's dtestsrq.",
            ""
        },
        footer = {
            "",
            HelpText.SIDES + " Give both sides the same -P, -p, -c, -B, -t, -b and -u.",
            "",
            "On an RDMA card, ucm and mcm entries cannot find a server by its host name or IP address."
                    + " With those entries, give -h the Local Address that the server prints.",
            "",
            HelpText.ENTRY,
            "",
            HelpText.VALUES,
            "",
            "Examples:",
            "  jdapl dtestsrq --pair -c 4 -B 4        # both sides, over shared memory",
            "  jdapl dtestsrq -P ofa-v2-ib0           # the server, on the host node1",
            "  jdapl dtestsrq -P ofa-v2-ib0 -h node1  # its client, on another host"
        })
public final class DtestsrqCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    RoleOptions roleOptions = new RoleOptions();

    @Mixin
    DtestsrqOptions options = new DtestsrqOptions();

    @Mixin
    HelpOption help = new HelpOption();

    @Option(
            names = "-p",
            order = 7,
            paramLabel = "N",
            description = "The same as --qualifier. A client can also give the qualifier as -h HOST:N.")
    void setQualifier(int qualifier) {
        roleOptions.setQualifier(qualifier);
    }

    @Override
    public Integer call() throws InterruptedException {
        options.validate();
        if (options.fabricAddress().isPresent()) {
            roleOptions.setClientByAddress("-q");
        }
        return roleOptions.run(this::runSide);
    }

    private int runSide() throws InterruptedException {
        DtestOutput output = new DtestOutput(command.commandLine().getOut(), options.verbose());
        try (InterfaceAdapter adapter = Dat.open(options.entry)) {
            Requirements.requireConnects(adapter, options.serviceType());
            int size = options.size(adapter);
            output.say(Text.format(
                    "Running %s test as %s on %s with %d connections, %d bursts of %d messages of %d bytes",
                    options.mode(), role(), options.entry, options.connections, options.rounds, options.burst, size));
            output.say("Local Address " + describe(adapter.address()));
            test(adapter, new DtestsrqResources(adapter, options, roleOptions.isServer(), size), output);
        }
        output.say("DAPL " + options.mode() + " Test Complete.");
        return ExitCode.OK;
    }

    private void test(InterfaceAdapter adapter, DtestsrqResources resources, DtestOutput output)
            throws InterruptedException {
        EventWaiter waiter = options.waiter(EventWaiter.LivenessCheck.NONE);
        ConnectionSet connectionSet =
                new ConnectionSet(resources.connections, waiter, roleOptions.isServer(), options.serviceType());
        SrqConnectPhase connectPhase = new SrqConnectPhase(resources, connectionSet, waiter, options);
        List<SrqConnection> connections;
        if (roleOptions.isServer()) {
            resources.postAllReceives();
            connections = connectPhase.acceptAll(listen(adapter, output));
        } else {
            connections = connectPhase.connectAll(serverAddress(adapter), roleOptions.qualifier());
            // The client posts its receives only now, because a rejected connect would have flushed them. That is early
            // enough, since the server sends only in reply.
            resources.postAllReceives();
        }
        output.say("ALL " + options.connections + " CONNECTED on " + role() + "!");
        BurstPhase rounds = new BurstPhase(resources, connections, options, roleOptions.isServer(), output);
        rounds.run();
        connectionSet.disconnect();
        rounds.requireNoSurplus();
    }

    private EventDispatcher listen(InterfaceAdapter adapter, DtestOutput output) {
        EventDispatcher requests = adapter.createEventDispatcher(options.connections);
        long qualifier = Listeners.open(requests, roleOptions.qualifier()).qualifier();
        output.say("server ready on port " + qualifier);
        roleOptions.announce(adapter.address().toString(), qualifier);
        return requests;
    }

    /** This test has no address record, so the user names the server. As in C, {@code -q} and {@code -l} override {@code -h}. */
    private IaAddress serverAddress(InterfaceAdapter adapter) {
        IaAddress address = options.fabricAddress()
                .orElseGet(() -> IaAddress.of(roleOptions
                        .announcedLocation()
                        .or(roleOptions::givenHost)
                        .orElseThrow()));
        return Requirements.requireFindable(adapter, "-h", address);
    }

    private String role() {
        return roleOptions.isServer() ? "server" : "client";
    }

    private static String describe(IaAddress address) {
        return address.isFabric()
                ? Text.format("%s flowinfo(QPN)=0x%x, port(LID)=0x%x", address, address.queuePair(), address.lid())
                : address.toString();
    }
}
