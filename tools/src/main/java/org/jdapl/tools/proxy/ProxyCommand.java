package org.jdapl.tools.proxy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.proxy.client.ProxyStatus;
import org.jdapl.internal.proxy.server.ProxyServer;
import org.jdapl.internal.proxy.server.quota.ProxyOptions;
import org.jdapl.internal.value.Durations;
import org.jdapl.tools.cli.Daemons;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.doctor.ProxyWatch;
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
        description = {
            "Gives RDMA to processes that cannot use the adapter themselves.",
            "",
            "The proxy holds the RDMA (remote direct memory access) device and the registered memory for"
                    + " its clients, such as containers that have no device or may not lock memory. The proxy runs"
                    + " in the foreground, logs to standard error, and stops on SIGTERM.",
            ""
        },
        footer = {
            "",
            "Clients reach the proxy through a Unix socket. Set JDAPL_PROXY_SOCKET to the socket's path,"
                    + " for the proxy and for its clients. The default is /tmp/jdapl-UID/proxy.sock, or"
                    + " /run/jdapl/proxy.sock for root. To make a program use the proxy, run the program with"
                    + " DAPL_MCM_ALWAYS_PROXY=1.",
            "",
            "--status shows each client's locality, which says how much the proxy does for the client."
                    + " The names come from C DAPL's proxy for Xeon Phi (MIC) cards:",
            "  MSS  MIC same socket   The proxy sends, and the client receives for itself.",
            "  MXS  MIC cross socket  The proxy sends and receives.",
            "  MFO  MIC full offload  Like MXS, for a client that cannot use the device.",
            "",
            "Example:",
            "  jdapl proxy &",
            "  DAPL_MCM_ALWAYS_PROXY=1 jdapl dtest --pair",
            "  jdapl proxy --status"
        })
public final class ProxyCommand implements Callable<Integer> {
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Option(
            names = {"--config", "-O"},
            paramLabel = "FILE",
            description = {
                "Read the proxy's options from FILE.",
                "Default: /etc/mpxyd.conf if it exists, or else the file of that name that comes" + " with jdapl."
            })
    @Nullable
    Path config;

    @Option(names = "--check", description = "Print the options that the proxy would run with, and exit.")
    boolean check;

    @Option(names = "--status", description = "List the clients of the running proxy, and exit.")
    boolean status;

    @Option(names = "--json", description = "With --status: print one JSON object.")
    boolean json;

    @Option(
            names = {"-P", "-d"},
            description = "No effect. These flags keep C DAPL's proxy, mpxyd, in the foreground, where this"
                    + " proxy always runs.")
    boolean foreground;

    @Option(names = "-k", hidden = true)
    boolean kill;

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() throws InterruptedException {
        if (kill) {
            throw new ParameterException(
                    command.commandLine(),
                    "-k, which stops C DAPL's mpxyd, is not supported; to stop this proxy, send it SIGTERM");
        }
        if (check && status) {
            throw new ParameterException(command.commandLine(), "give --check or --status, not both");
        }
        if (json && !status) {
            throw new ParameterException(command.commandLine(), "--json needs --status");
        }
        ProxyConf conf = ProxyConf.load(Optional.ofNullable(config));
        ProxyOptions options = conf.options();
        if (status) {
            StatusReport report =
                    new StatusReport(ProxyStatus.ask(options.access().socket(), statusTimeout()));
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

    /** A person waits for the status, so the default is shorter than an application's. */
    private static Duration statusTimeout() {
        return Duration.ofMillis(
                Settings.current().number(Setting.JDAPL_PROXY_TIMEOUT_MS, (int) ProxyWatch.TIMEOUT.toMillis()));
    }

    /** Closes the server, and ends the process even if a driver holds up the close. The kernel frees what is left. */
    private void stop(ProxyServer server) {
        Thread closing = Daemons.start("proxy-close", server::close);
        try {
            closing.join(STOP_TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (closing.isAlive()) {
            ErrorReport.note(
                    command,
                    "exiting now, because the shutdown has not finished in " + Durations.seconds(STOP_TIMEOUT));
        }
        Log.flush();
        // A signal is the proper way to stop, and the JVM would report it as a failure.
        Runtime.getRuntime().halt(closing.isAlive() ? ExitCode.SOFTWARE : ExitCode.OK);
    }

    private void serve(ProxyOptions options) throws InterruptedException {
        try (ProxyServer server = new ProxyServer(options, line -> ErrorReport.note(command, line))) {
            Thread shutdownHook = new Thread(() -> stop(server), "jdapl-proxy-stop");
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
            ErrorReport.note(
                    command,
                    "stopping, because the thread " + thread.getName() + " has failed with " + Text.explain(error));
            Log.flush();
        } finally {
            Runtime.getRuntime().halt(ExitCode.SOFTWARE);
        }
    }

    private void print(List<String> lines) {
        Text.printLines(command.commandLine().getOut(), lines);
    }
}
