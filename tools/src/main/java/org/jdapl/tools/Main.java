package org.jdapl.tools;

import java.util.Locale;
import java.util.concurrent.Callable;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.text.BundledConf;
import org.jdapl.internal.value.NamedValue;
import org.jdapl.tools.cli.Converters;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.IgnoredFlags;
import org.jdapl.tools.cli.Launcher;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dapltest.DapltestCommand;
import org.jdapl.tools.doctor.DoctorCommand;
import org.jdapl.tools.dtest.DtestCommand;
import org.jdapl.tools.dtest.cm.DtestcmCommand;
import org.jdapl.tools.dtest.ext.DtestxCommand;
import org.jdapl.tools.dtest.srq.DtestsrqCommand;
import org.jdapl.tools.info.InfoCommand;
import org.jdapl.tools.msg.MsgCommand;
import org.jdapl.tools.perf.PerfCommand;
import org.jdapl.tools.proxy.ProxyCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;
import picocli.CommandLine.Spec;

/** The entry point of the {@code jdapl} command. */
@Command(
        name = "jdapl",
        description = {
            "Tests, measures and inspects RDMA (remote direct memory access) adapters through DAT, the"
                    + " Direct Access Transport API (uDAPL 2.0). The commands dapltest and dtest* are ports of the"
                    + " test programs of C DAPL, the C implementation of DAT, and can run against those programs.",
            ""
        },
        footer = {
            "",
            "'jdapl COMMAND --help' describes a command. The exit status is 0 for success, 1 for a"
                    + " failure, and 2 for a wrong command line.",
            "",
            "Start with these commands, which need no RDMA card:",
            "  jdapl doctor          # check this machine",
            "  jdapl info            # list the adapters that can be opened",
            "  jdapl dtest --pair    # move data between two local processes"
        },
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            DapltestCommand.class,
            DoctorCommand.class,
            DtestCommand.class,
            DtestcmCommand.class,
            DtestsrqCommand.class,
            DtestxCommand.class,
            InfoCommand.class,
            MsgCommand.class,
            PerfCommand.class,
            ProxyCommand.class
        })
public final class Main implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    HelpOption help = new HelpOption();

    @Option(names = "--version", description = "Print the version.")
    boolean version;

    /** Runs a command, and exits with 0 for success, 1 for a failure or 2 for a wrong command line. */
    public static void main(String[] arguments) {
        // The doctor checks what an application gets, so it keeps the library's defaults.
        if (arguments.length == 0 || !arguments[0].equals("doctor")) {
            Launcher.confDirectory().ifPresent(conf -> setDefault("jdapl.conf.dir", conf));
            // JMX would add a tenth of a second to each run, so the tools enable it only on request.
            setDefault("jdapl.jmx", "0");
        }
        // Log4j's core is slow to start, so only its configuration is named here. Log4j reads the file if anything ever
        // logs.
        System.getProperties().putIfAbsent("log4j2.configurationFile", new BundledConf("log4j2.properties").toString());
        // This spares picocli from loading the classes of converters that no option needs.
        System.getProperties().putIfAbsent("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        try {
            int status = commandLine().execute(arguments);
            Log.flush();
            System.exit(status);
        } catch (NoClassDefFoundError e) {
            System.err.println("jdapl: a class is missing from the Java runtime or the jars: " + Text.explain(e));
            System.exit(ExitCode.SOFTWARE);
        }
    }

    /** Returns the command, ready to execute. */
    public static CommandLine commandLine() {
        return Converters.register(new CommandLine(new Main()))
                .setOverwrittenOptionsAllowed(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setExecutionStrategy(Main::execute)
                .setParameterExceptionHandler((usageError, arguments) -> ErrorReport.usage(usageError))
                .setExecutionExceptionHandler((failure, command, parsed) -> ErrorReport.failure(command, failure));
    }

    /** Sets a property, unless the user has given that setting under any of its spellings. */
    private static void setDefault(String property, String value) {
        String setting = property.toUpperCase(Locale.ROOT).replace('.', '_');
        if (NamedValue.ofProcess().stream().noneMatch(given -> given.setting().equals(setting) && !given.isBlank())) {
            System.getProperties().putIfAbsent(property, value);
        }
    }

    private static int execute(ParseResult parsed) {
        IgnoredFlags.noteRepeats(parsed);
        if (parsed.hasSubcommand()) {
            IgnoredFlags.noteNoEffect(parsed.commandSpec(), "with a command", "--version");
        }
        return new RunLast().execute(parsed);
    }

    @Override
    public Integer call() {
        if (version) {
            command.commandLine()
                    .getOut()
                    .println("jdapl " + Main.class.getPackage().getImplementationVersion());
            return ExitCode.OK;
        }
        command.commandLine().usage(command.commandLine().getErr());
        return ExitCode.USAGE;
    }
}
