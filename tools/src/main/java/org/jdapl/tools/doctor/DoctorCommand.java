package org.jdapl.tools.doctor;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.TypedPaths;
import org.jdapl.internal.value.Values;
import org.jdapl.registry.Registry;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.HelpText;
import org.jdapl.tools.cli.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code doctor} command, which checks this host. */
@Command(
        name = "doctor",
        sortOptions = false,
        description = {
            "Checks whether jdapl works on this machine, and gives a fix for each problem.",
            "",
            "The doctor checks the settings, dat.conf, the native libraries, the RDMA devices and the"
                    + " limit on locked memory. On each usable entry, it then connects two local processes and"
                    + " moves data between them. No other host takes part, so switches and remote hosts are not checked.",
            "",
            "Each finding starts with ok, skipped, warning or PROBLEM. The exit status is 1 if there is"
                    + " a PROBLEM, and 0 if there are only warnings.",
            ""
        },
        footer = {
            "",
            "Run the doctor as your application runs: with the same user, limits, container and"
                    + " settings. Put the application's JVM options in JDAPL_JAVA_OPTS.",
            "",
            HelpText.ENTRY,
            "",
            "Examples:",
            "  jdapl doctor                           # check everything",
            "  jdapl doctor -P ofa-v2-mlx5_0-1s       # check one entry",
            "  jdapl doctor --class-path 'app/lib/*'  # check an application's jars"
        })
public final class DoctorCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Option(
            names = "-P",
            paramLabel = "NAME",
            description = "Check only this entry and what it depends on, and fail if the entry is unusable.")
    @Nullable
    String entry;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "The time limit for checking each entry (default: 30).")
    Duration timeout = Duration.ofSeconds(30);

    @Option(
            names = {"--class-path", "-cp"},
            paramLabel = "PATH",
            description = "Run the two test processes with an application's jars instead of this command's."
                    + " Write PATH as for 'java -cp'.")
    @Nullable
    String classPath;

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() throws InterruptedException {
        ErrorReport.requirePositive(command, "--timeout", timeout);
        CheckReport report = new CheckReport(command.commandLine().getOut());
        HostInfo host = new HostInfo();
        ApplicationJvm jvm =
                new ApplicationJvm(expandedClassPath(), command.commandLine().getErr());
        jvm.describe(host, report);
        try (ProxyWatch proxy = new ProxyWatch();
                ProbePair probes = new ProbePair(jvm::probe, timeout, jvm::onOutput)) {
            CheckRunner runner = new CheckRunner(host, report, probes, proxyAnswers(proxy, report));
            if (entry == null) {
                runner.checkAll(Registry::load);
            } else {
                runner.checkEntry(Registry::load, entry);
            }
            DeviceMemoryCheck.report(probes.deviceMemory(), report);
        }
        jvm.reportWarnings(report);
        report.printSummary();
        return report.problems() == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    /** Java skips a part of a class path that is not there, so the checks would blame the jars for a typing mistake. */
    private @Nullable String expandedClassPath() {
        if (classPath == null) {
            return null;
        }
        StringJoiner expanded = new StringJoiner(File.pathSeparator);
        for (String part : Values.text(classPath).split(File.pathSeparator, -1)) {
            try {
                Path path = TypedPaths.parse(part.isEmpty() ? "." : part);
                if (!Files.exists(path.endsWith("*") ? path.resolveSibling(".") : path)) {
                    ErrorReport.note(command, "--class-path names " + path + ", which does not exist");
                }
                expanded.add(path.toString());
            } catch (BadValueException e) {
                throw new ParameterException(command.commandLine(), e.about("a part of --class-path"), e);
            }
        }
        return expanded.toString();
    }

    /** An entry that needs a proxy reports any other failure of the proxy itself. */
    private static boolean proxyAnswers(ProxyWatch proxy, CheckReport report) {
        try {
            report.ok("proxy", "answers at " + proxy.ask().socket());
            return true;
        } catch (DatException e) {
            if (ProxyWatch.isSilence(e)) {
                report.warning(
                        "proxy",
                        Text.explain(e),
                        "resume the proxy if it is stopped ('kill -CONT PID'), or else restart it; until"
                                + " then, opening an entry through the proxy blocks");
            } else if (e.type() == ReturnType.PRIVILEGES_VIOLATION) {
                report.skipped("proxy", Text.explain(e));
            }
            return false;
        }
    }
}
