package org.jdapl.tools.dtestx;

import java.util.concurrent.Callable;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.common.ErrorReport;
import org.jdapl.tools.common.Failure;
import org.jdapl.tools.common.Meeting;
import org.jdapl.tools.common.Needs;
import org.jdapl.tools.common.SideOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Runs one side of dtestx from its opening to its verdict. */
@Command(
        name = "dtestx",
        sortOptions = false,
        abbreviateSynopsis = true,
        resourceBundle = "org.jdapl.tools.dtestx.help",
        description = "Checks immediate data and atomic operations, or datagrams. The peer may be C's dtestx.",
        footer = "%nGive both sides the same size and mode.")
public final class DtestxCommand implements Callable<Integer> {
    static final int QUALIFIER = 31_112;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    SideOptions side = new SideOptions();

    @Mixin
    Flags flags = new Flags();

    @Override
    public Integer call() throws InterruptedException {
        Mode mode = flags.mode(command, side.isServer());
        Report report = new Report(command.commandLine().getOut(), flags.verbose);
        side.setUsualQualifier(QUALIFIER);
        return flags.query ? query(side.entry(), report) : side.run(() -> runSide(mode, report));
    }

    private static int query(String entry, Report report) {
        AdapterAttributes attributes = Dat.query(entry);
        report.say(
                " Open_Query: " + entry + " num_attrs = " + attributes.named().size());
        int number = 0;
        for (var named : attributes.named().entrySet()) {
            report.say(" Open_Query: Provider Specific Attribute[" + number++ + "] " + named.getKey() + "="
                    + named.getValue());
        }
        // Only an open adapter has an address.
        try (InterfaceAdapter adapter = Dat.open(entry)) {
            report.say("Local Address " + adapter.address());
        }
        return ExitCode.OK;
    }

    private int runSide(Mode mode, Report report) throws InterruptedException {
        int status = ExitCode.OK;
        try (Meeting meeting = new Meeting(side, report::say)) {
            test(meeting, mode, report);
        } catch (RuntimeException e) {
            status = ErrorReport.failure(command.commandLine(), e);
        }
        report.verdict(mode, status == ExitCode.OK);
        return status;
    }

    private void test(Meeting meeting, Mode mode, Report report) throws InterruptedException {
        Role role = side.isServer() ? Role.SERVER : Role.CLIENT;
        try (InterfaceAdapter adapter = Dat.open(meeting.ownEntry())) {
            report.say("Running as " + role.word + " - " + adapter.name() + (mode.datagrams() ? " UD " : " RC ")
                    + mode.endpoints() + " endpoint(s) v2");
            report.say("Local Address " + adapter.address());
            adapter.attributes().named().forEach((name, value) -> report.trace(name + " = " + value));
            requireSupport(adapter, mode);
            if (!mode.datagrams()) {
                Rehearsal.run(adapter);
            }
            try (Resources resources = new Resources(adapter, mode)) {
                if (mode.datagrams()) {
                    new DatagramRun(resources, meeting, role, report).run();
                } else {
                    new ReliableRun(resources, meeting, role, report).run();
                }
                if (flags.counters) {
                    resources.printCounters(report);
                }
            }
            adapter.closeGracefully();
        }
    }

    private static void requireSupport(InterfaceAdapter adapter, Mode mode) {
        Needs.requireConnects(adapter, mode.serviceType());
        if (!mode.datagrams()) {
            Needs.requireTransfer(adapter, "-b", mode.size());
            if (!adapter.attributes().supports(Capability.IMMEDIATE_DATA)) {
                throw new Failure(adapter.name() + " has no RDMA write with immediate data");
            }
        }
    }
}
