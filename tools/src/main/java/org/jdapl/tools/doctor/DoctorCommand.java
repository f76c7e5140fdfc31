package org.jdapl.tools.doctor;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.jdapl.registry.Registry;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpOption;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code doctor} command, which checks this host. */
@Command(
        name = "doctor",
        sortOptions = false,
        description = "Checks this machine, moves data on each usable entry, and gives a fix for each problem.")
public final class DoctorCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Option(names = "-P", paramLabel = "NAME", description = "Check only this entry, and fail if it is unusable.")
    @Nullable
    String entry;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "The time allowed for each entry (default: ${DEFAULT-VALUE}).")
    int timeout = 30;

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() throws InterruptedException {
        ErrorReport.requireRange(command, "--timeout", timeout, 1, Integer.MAX_VALUE);
        CheckReport report = new CheckReport(command.commandLine().getOut());
        CheckRunner runner = new CheckRunner(new HostInfo(), report, Duration.ofSeconds(timeout));
        if (entry == null) {
            runner.checkAll(Registry::load);
        } else {
            runner.checkEntry(Registry::load, entry);
        }
        report.printSummary();
        return report.problems() == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
