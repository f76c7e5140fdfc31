package org.jdapl.tools.pair;

import java.net.InetAddress;
import java.time.Duration;
import org.jdapl.internal.value.Durations;
import org.jdapl.internal.value.IpAddresses;
import org.jdapl.tools.cli.ErrorReport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The role options of a test whose server sends its address record over TCP. */
public final class OutOfBandOptions extends RoleOptions {
    private static final int DEFAULT_PORT = 15828;
    private static final int MAX_PORT = 0xffff;

    @Option(
            names = "-P",
            order = 4,
            paramLabel = "NAME",
            description = "The dat.conf entry to open (default: " + DEFAULT_ENTRY
                    + "). A client always opens the entry that its server names.")
    private @Nullable String entry;

    @Option(
            names = "--port",
            order = 5,
            paramLabel = "N",
            description = "The TCP port on which the server tells the client its adapter's address (default: "
                    + DEFAULT_PORT + "). With 0, the server picks a free port and prints it. A client can also give the"
                    + " port as -h HOST:N.")
    private @Nullable Integer port;

    @Option(
            names = "--timeout",
            order = 8,
            paramLabel = "SECONDS",
            description = "Fail if the other side is stopped or unreachable for this long (default: 30).")
    private Duration timeout = Duration.ofSeconds(30);

    @Override
    void validate(CommandSpec command) {
        port = withPortOfHost("--port", port);
        if (timeout.compareTo(Heartbeat.MIN_TIMEOUT) < 0) {
            throw new ParameterException(
                    command.commandLine(), "--timeout must be at least " + Durations.seconds(Heartbeat.MIN_TIMEOUT));
        }
        ErrorReport.requireRange(command, "--port", port(), isServer() ? 0 : 1, MAX_PORT);
    }

    String host() {
        return givenHost().orElseGet(() -> IpAddresses.text(InetAddress.getLoopbackAddress()));
    }

    Duration timeout() {
        return timeout;
    }

    boolean hasEntry() {
        return entry != null;
    }

    /** Returns the entry that this side was given, or the default. */
    public String entry() {
        return entry == null ? DEFAULT_ENTRY : entry;
    }

    int port() {
        return announcedLocation().map(Integer::parseInt).orElse(givenOr(port, DEFAULT_PORT));
    }
}
