package org.jdapl.tools.dtest;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpText;
import org.jdapl.tools.dtest.common.CProvider;
import org.jdapl.tools.dtest.common.SetupTimings;
import org.jdapl.tools.dtest.common.SetupTimings.Call;
import org.jdapl.tools.pair.OutOfBandOptions;
import org.jdapl.tools.pair.OutOfBandSync;
import org.jdapl.tools.pair.Requirements;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Runs one side of dtest, from opening the adapter to printing PASSED or FAILED. */
@Command(
        name = "dtest",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Moves and checks data with RDMA writes, RDMA reads and messages.",
            "",
            "By default, each side writes -B times into the other side's memory and reads from it 4"
                    + " times. The sides then exchange 100 messages each way. The last line of output says PASSED"
                    + " or FAILED. Either side may be C DAPL's dtest.",
            ""
        },
        footer = {
            "",
            HelpText.SIDES
                    + " Give both sides the same sizes, counts and modes, because the sides do not negotiate them.",
            "",
            HelpText.ENTRY,
            "",
            HelpText.VALUES,
            "",
            "Examples:",
            "  jdapl dtest --pair               # both sides, over shared memory",
            "  jdapl dtest -P ofa-v2-ib0 -b 1M  # the server, on the host node1",
            "  jdapl dtest -h node1 -b 1M       # its client, on another host"
        })
public final class DtestCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    OutOfBandOptions roleOptions = new OutOfBandOptions();

    @Mixin
    DtestOptions options = new DtestOptions();

    @Override
    public Integer call() throws InterruptedException {
        options.validate();
        if (!roleOptions.isServer()) {
            options.noteNoEffect("on a client", "-d");
        }
        return roleOptions.run(this::runSide);
    }

    private int runSide() throws InterruptedException {
        Role role = roleOptions.isServer() ? Role.SERVER : Role.CLIENT;
        DtestReport report = new DtestReport(command.commandLine().getOut(), role, options.verbose());

        int status = ExitCode.OK;
        try (OutOfBandSync sync = new OutOfBandSync(roleOptions, report::say)) {
            test(sync, role, report);
        } catch (RuntimeException e) {
            status = ErrorReport.failure(command.commandLine(), e);
        }
        report.verdict(status == ExitCode.OK);
        return status;
    }

    private void test(OutOfBandSync sync, Role role, DtestReport report) throws InterruptedException {
        String entry = sync.entry();
        report.say(role == Role.SERVER ? "Running as server - " + entry + " v2" : "Running as " + entry + " client v2");
        SetupTimings timings = new SetupTimings();
        try (InterfaceAdapter adapter = timings.time(Call.OPEN, () -> Dat.open(entry))) {
            report.describe(adapter);
            Requirements.requireTransfer(adapter, "-b", options.size());
            DtestResources resources = new DtestResources(adapter, options, timings);
            if (resources.signalRate < Math.min(options.signalRate, options.burst)) {
                options.note("-S is capped at " + resources.signalRate
                        + ", because the endpoint's request queue cannot hold more writes");
            }
            DtestConnection connection = new DtestConnection(resources, timings, sync, options, role, report);
            if (options.writePingPong) {
                new WritePingPong(connection, options, role, report).run();
            } else {
                connection.open();
                stream(connection, adapter.attributes(), role, report);
            }
            connection.disconnect();
            resources.closeWithAdapter();
        }
        if (options.timings) {
            report.timings(timings);
        }
    }

    private void stream(DtestConnection connection, AdapterAttributes adapter, Role role, DtestReport report)
            throws InterruptedException {
        WritePhase writes = new WritePhase(connection, options, role, report);
        if (options.writeOnly && adapter.supports(Capability.IMMEDIATE_DATA)) {
            writes.endingWithImmediate();
        } else if (options.writeOnly || !adapter.supports(Capability.RDMA_READ)) {
            writes.endingWithTriplet();
        } else {
            ReadPhase reads = new ReadPhase(connection, options, role, report);
            MessagePingPong messages = new MessagePingPong(connection, options, role, report);
            writes.endingWithTriplet(reads::prepareReadSource);
            if (!connection.peerIsJdapl() && CProvider.lacksReadsAndAtomics(adapter)) {
                report.say("Skipping the reads and the messages, as C's dtest does with mcm");
                return;
            }
            reads.run();
            messages.postReceives();
            reads.finish();
            if (role == Role.CLIENT
                    && !connection.peerIsJdapl()
                    && !adapter.supports(Capability.SEND_WAITS_FOR_RECEIVE)) {
                // C's server posts its receives only now, and says nothing more. C's client allows this long too.
                TimeUnit.SECONDS.sleep(1);
            }
            messages.run();
        }
    }
}
