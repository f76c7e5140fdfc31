package org.jdapl.tools.proxy;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jdapl.internal.proxy.client.ProxyStatus;
import org.jdapl.internal.proxy.server.ProxyServer;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs the proxy, or shows the clients of one that runs. */
@Command(
        name = "proxy",
        sortOptions = false,
        description = "Serves RDMA to processes that cannot use the adapter themselves, until it is sent SIGTERM.")
public final class ProxyCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Option(
            names = {"--config", "-O"},
            paramLabel = "FILE",
            description = "Read this file (default: /etc/mpxyd.conf if it exists, or else the shipped one).")
    @Nullable
    Path config;

    @Option(names = "--check", description = "Print the options that it would run with, and stop.")
    boolean check;

    @Option(names = "--status", description = "Show the clients of the running proxy.")
    boolean status;

    @Option(names = "--json", description = "With --status: print one JSON object.")
    boolean json;

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() throws InterruptedException {
        if (check && status) {
            throw new ParameterException(command.commandLine(), "give --check or --status, not both");
        }
        if (json && !status) {
            throw new ParameterException(command.commandLine(), "--json goes with --status");
        }
        ProxyConf conf = ProxyConf.load(Optional.ofNullable(config));
        ProxyOptions options = conf.options();
        if (status) {
            StatusReport report =
                    new StatusReport(ProxyStatus.ask(options.access().socket()));
            print(json ? List.of(report.json().toString()) : report.lines());
            return ExitCode.OK;
        }
        conf.notices().forEach(notice -> ErrorReport.note(command, notice));
        if (check) {
            print(conf.lines());
        } else {
            serve(options);
        }
        return ExitCode.OK;
    }

    private void serve(ProxyOptions options) throws InterruptedException {
        try (ProxyServer server = new ProxyServer(options, line -> ErrorReport.note(command, line))) {
            Thread shutdownHook = new Thread(
                    () -> {
                        server.close();
                        // A signal is the proper way to stop, and the JVM would report it as a failure.
                        Runtime.getRuntime().halt(ExitCode.OK);
                    },
                    "jdapl-proxy-stop");
            Runtime.getRuntime().addShutdownHook(shutdownHook);
            Thread.UncaughtExceptionHandler previous = Thread.getDefaultUncaughtExceptionHandler();
            Thread.setDefaultUncaughtExceptionHandler(this::die);
            try {
                print(List.of("jdapl proxy: ready at " + server.socket()));
                Thread.sleep(Long.MAX_VALUE);
            } finally {
                Thread.setDefaultUncaughtExceptionHandler(previous);
                Runtime.getRuntime().removeShutdownHook(shutdownHook);
            }
        }
    }

    /**
     * Ends the process. A proxy that had lost a thread would hang and keep its lock file, whereas the clients of a dead
     * proxy notice, and it can be restarted.
     */
    private void die(Thread thread, Throwable error) {
        try {
            ErrorReport.note(command, "stopping, since " + thread.getName() + " has failed with " + error);
        } finally {
            Runtime.getRuntime().halt(ExitCode.SOFTWARE);
        }
    }

    private void print(List<String> lines) {
        Text.printLines(command.commandLine().getOut(), lines);
    }
}
