package org.jdapl.tools.dtest.ext;

import java.util.concurrent.Callable;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpText;
import org.jdapl.tools.pair.OutOfBandOptions;
import org.jdapl.tools.pair.OutOfBandSync;
import org.jdapl.tools.pair.Requirements;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Runs one side of dtestx, from opening the adapter to printing PASSED or FAILED. */
@Command(
        name = "dtestx",
        sortOptions = false,
        abbreviateSynopsis = true,
        resourceBundle = "org.jdapl.tools.dtest.ext.help",
        description = {
            "Checks immediate data and atomic operations, or datagrams.",
            "",
            "By default, each side makes one RDMA write with immediate data (a 32-bit value that the"
                    + " other side gets in a completion), and then one compare-and-swap and two fetch-and-adds on"
                    + " the other side's memory. With -u or -U, the sides exchange datagrams instead. The last"
                    + " line of output says PASSED or FAILED. Either side may be C DAPL's dtestx.",
            ""
        },
        footer = {
            "",
            HelpText.SIDES + " Give both sides the same -b, -u, -U and -m.",
            "",
            HelpText.ENTRY,
            "",
            HelpText.VALUES,
            "",
            "Examples:",
            "  jdapl dtestx --pair          # immediate data and atomic operations",
            "  jdapl dtestx --pair -U 8 -m  # datagrams, with 8 endpoints on each side"
        })
public final class DtestxCommand implements Callable<Integer> {

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    OutOfBandOptions roleOptions = new OutOfBandOptions();

    @Mixin
    DtestxOptions options = new DtestxOptions();

    @Override
    public Integer call() throws InterruptedException {
        Mode mode = options.mode(roleOptions.isServer());
        DtestxReport report = new DtestxReport(command.commandLine().getOut(), options.verbose());
        roleOptions.setDefaultQualifier(DtestxOptions.DEFAULT_QUALIFIER);
        if (options.query) {
            options.noteNoEffect(
                    "with -q",
                    "--pair",
                    "-s",
                    "-c",
                    "-h",
                    "--port",
                    "--qualifier",
                    "--timeout",
                    "-b",
                    "-u",
                    "-U",
                    "-m",
                    "-p");
            return query(roleOptions.entry(), report);
        }
        return roleOptions.run(() -> runSide(mode, report));
    }

    private static int query(String entry, DtestxReport report) {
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

    private int runSide(Mode mode, DtestxReport report) throws InterruptedException {
        int status = ExitCode.OK;
        try (OutOfBandSync sync = new OutOfBandSync(roleOptions, report::say)) {
            test(sync, mode, report);
        } catch (RuntimeException e) {
            status = ErrorReport.failure(command.commandLine(), e);
        }
        report.verdict(mode, status == ExitCode.OK);
        return status;
    }

    private void test(OutOfBandSync sync, Mode mode, DtestxReport report) throws InterruptedException {
        DtestxRole role = roleOptions.isServer() ? DtestxRole.SERVER : DtestxRole.CLIENT;
        try (InterfaceAdapter adapter = Dat.open(sync.ownEntry())) {
            report.say("Running as " + role.label + " - " + adapter.name() + (mode.datagrams() ? " UD " : " RC ")
                    + mode.endpoints() + " endpoint(s) v2");
            report.describe(adapter);
            requireSupport(adapter, mode);
            if (mode.datagrams() && mode.size() > adapter.attributes().mtu()) {
                options.note("a datagram holds at most the MTU, which is "
                        + adapter.attributes().mtu() + " bytes");
            }
            if (!mode.datagrams()) {
                WarmUp.run(adapter);
            }
            try (DtestxResources resources = new DtestxResources(adapter, mode, sync::requirePeer, report)) {
                if (mode.datagrams()) {
                    new UdTest(resources, sync, role, report).run();
                } else {
                    new RcTest(resources, sync, role, report).run();
                }
                if (options.counters) {
                    resources.printCounters();
                }
            }
            adapter.closeGracefully();
        }
    }

    private static void requireSupport(InterfaceAdapter adapter, Mode mode) {
        Requirements.requireConnects(adapter, mode.serviceType());
        if (!mode.datagrams()) {
            Requirements.requireTransfer(adapter, "-b", mode.size());
            if (!adapter.attributes().supports(Capability.IMMEDIATE_DATA)) {
                throw new CommandException(adapter.name() + " does not support RDMA writes with immediate data");
            }
        }
    }
}
