package org.jdapl.tools.dtest;

import java.util.concurrent.Callable;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.pair.OutOfBandOptions;
import org.jdapl.tools.pair.OutOfBandSync;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Runs one side of dtest from its opening to its verdict. */
@Command(
        name = "dtest",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Moves and checks data with RDMA writes, RDMA reads and messages. The peer may be C's dtest.",
        footer = "%nGive both sides the same sizes, counts and modes.")
public final class DtestCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    OutOfBandOptions side = new OutOfBandOptions();

    @Mixin
    DtestOptions flags = new DtestOptions();

    @Override
    public Integer call() throws InterruptedException {
        flags.validate(command);
        return side.run(this::runSide);
    }

    private int runSide() throws InterruptedException {
        Role role = side.isServer() ? Role.SERVER : Role.CLIENT;
        DtestReport report = new DtestReport(command.commandLine().getOut(), role, flags.verbose);
        flags.warn(command);
        int status = ExitCode.OK;
        try (OutOfBandSync meeting = new OutOfBandSync(side, report::say)) {
            test(meeting, role, report);
        } catch (RuntimeException e) {
            status = ErrorReport.failure(command.commandLine(), e);
        }
        report.verdict(status == ExitCode.OK);
        return status;
    }

    private void test(OutOfBandSync meeting, Role role, DtestReport report) throws InterruptedException {
        String entry = meeting.entry();
        report.say(role == Role.SERVER ? "Running as server - " + entry + " v2" : "Running as " + entry + " client v2");
        SetupTimings timings = new SetupTimings();
        try (InterfaceAdapter adapter = timings.create("open", () -> Dat.open(entry))) {
            report.say("Local Address " + adapter.address());
            adapter.attributes().named().forEach((name, value) -> report.trace(name + " = " + value));
            DtestResources resources = new DtestResources(adapter, flags, timings);
            DtestConnection link = new DtestConnection(resources, meeting, flags, role, report);
            if (flags.writePingPong) {
                new WritePingPong(link, flags, role, report).run();
            } else {
                link.open();
                stream(link, adapter.attributes(), role, report);
            }
            link.part();
            resources.free();
        }
        if (flags.timings) {
            timings.print(report);
        }
    }

    private void stream(DtestConnection link, AdapterAttributes adapter, Role role, DtestReport report)
            throws InterruptedException {
        WritePhase writes = new WritePhase(link, flags, role, report);
        if (flags.writeOnly && adapter.supports(Capability.IMMEDIATE_DATA)) {
            writes.endingWithImmediate();
        } else if (flags.writeOnly || !adapter.supports(Capability.RDMA_READ)) {
            writes.endingWithTriplet();
        } else {
            ReadPhase reads = new ReadPhase(link, flags, role, report);
            MessagePingPong messages = new MessagePingPong(link, flags, role, report);
            writes.endingWithTriplet(reads::offer);
            reads.run();
            messages.postReceives();
            reads.finish();
            messages.run();
        }
    }
}
