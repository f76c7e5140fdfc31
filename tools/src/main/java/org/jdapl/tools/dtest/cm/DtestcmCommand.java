package org.jdapl.tools.dtest.cm;

import java.util.concurrent.Callable;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.HelpText;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.dtest.common.DtestOutput;
import org.jdapl.tools.dtest.common.SetupTimings;
import org.jdapl.tools.dtest.common.SetupTimings.Call;
import org.jdapl.tools.pair.EventWaiter;
import org.jdapl.tools.pair.Listeners;
import org.jdapl.tools.pair.OutOfBandOptions;
import org.jdapl.tools.pair.OutOfBandSync;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs one side of dtestcm, from opening the adapter to printing the timings. */
@Command(
        name = "dtestcm",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Opens and closes many connections, and times them.",
            "",
            "This command tests the connection manager, and transfers no messages. Each side checks the"
                    + " private data (the bytes that travel with a connect or an accept), and prints how long its"
                    + " set-up calls took. The client also prints the connections per second (CPS). Either side"
                    + " may be C DAPL's dtestcm.",
            ""
        },
        footer = {
            "",
            HelpText.SIDES + " Give both sides the same -c, -b, -m, -u and -p.",
            "",
            HelpText.ENTRY,
            "",
            "Examples:",
            "  jdapl dtestcm --pair                 # both sides, over shared memory",
            "  jdapl dtestcm -P ofa-v2-ib0 -c 200   # the server, on the host node1",
            "  jdapl dtestcm -h node1 -c 200        # its client, on another host"
        })
public final class DtestcmCommand implements Callable<Integer> {
    private static final double NANOS_PER_SECOND = 1e9;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    OutOfBandOptions roleOptions = new OutOfBandOptions();

    @Mixin
    DtestcmOptions options = new DtestcmOptions();

    @Mixin
    HelpOption help = new HelpOption();

    @Option(names = "-p", order = 7, paramLabel = "N", description = "The same as --qualifier.")
    void setQualifier(int qualifier) {
        roleOptions.setQualifier(qualifier);
    }

    @Override
    public Integer call() throws InterruptedException {
        options.validate();
        if (!roleOptions.isServer()) {
            options.noteNoEffect("on a client", "-d");
        }
        return roleOptions.run(this::runSide);
    }

    private int runSide() throws InterruptedException {
        DtestOutput output = new DtestOutput(command.commandLine().getOut(), options.verbose());
        SetupTimings timings = new SetupTimings();
        long emptyPolls;
        try (OutOfBandSync sync = new OutOfBandSync(roleOptions, output::say)) {
            String entry = sync.entry();
            output.say("Running " + (roleOptions.isServer() ? "server" : "client") + " on " + entry + " with "
                    + options.connections + (options.datagrams ? " UD" : " RC") + " connections");
            try (InterfaceAdapter adapter = timings.time(Call.OPEN, () -> Dat.open(entry))) {
                output.trace("Local Address " + adapter.address());
                emptyPolls = test(adapter, sync, timings, output);
            }
        }
        output.say("DAPL Connection Test Complete.");
        for (Call call : timings.calls()) {
            output.say(timingLine(timings, call, emptyPolls));
        }
        return ExitCode.OK;
    }

    /** Returns how many polls found nothing while the connections were being established. */
    private long test(InterfaceAdapter adapter, OutOfBandSync sync, SetupTimings timings, DtestOutput output)
            throws InterruptedException {
        DtestcmResources resources = new DtestcmResources(adapter, options, timings);
        EventWaiter waiter =
                options.waiting ? EventWaiter.blocking(sync::requirePeer) : EventWaiter.polling(sync::requirePeer);
        ConnectionSet connections =
                new ConnectionSet(resources.events, waiter, roleOptions.isServer(), options.serviceType());
        ConnectPhase connectPhase = new ConnectPhase(resources.endpoints, connections, options, output);
        if (roleOptions.isServer()) {
            EventDispatcher requests = adapter.createEventDispatcher(resources.events.capacity());
            sync.publishAddress(Listeners.open(requests, roleOptions.qualifier(), options.qualifiers()));
            connectPhase.acceptAll(requests, waiter);
        } else {
            long start = System.nanoTime();
            connectPhase.connectAll(sync.serverAddress(), roleOptions.qualifier());
            timings.addSince(Call.CONNECT, start);
        }
        long emptyPolls = waiter.takeEmptyPolls();
        output.say("ALL " + options.connections + " CONNECTED on " + (roleOptions.isServer() ? "Server!" : "Client!"));
        connections.disconnect();
        if (options.datagrams && !roleOptions.isServer()) {
            // With no disconnect to wait for, this side could be gone when the server misses a confirmation.
            sync.awaitPeerExit();
        }
        resources.closeWithAdapter();
        return emptyPolls;
    }

    /** Returns one line of the final timings, in C's layout. */
    private String timingLine(SetupTimings timings, Call call, long emptyPolls) {
        int count = options.connections;
        return switch (call) {
            case EP_CREATE, EP_FREE -> timings.averageLine(call, count);
            case CONNECT -> {
                long nanos = timings.nanos(call);
                double seconds = (double) nanos / NANOS_PER_SECOND;
                yield Text.format(
                        "Connections: %8.2f usec, CPS %7.2f Total %4.2f secs, poll_cnt=%d, Num=%d",
                        SetupTimings.micros(nanos) / count, count / seconds, seconds, emptyPolls, count);
            }
            default -> timings.sumLine(call);
        };
    }
}
