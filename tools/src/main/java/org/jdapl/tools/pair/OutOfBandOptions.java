package org.jdapl.tools.pair;

import java.net.InetAddress;
import java.time.Duration;
import org.jdapl.internal.value.IpAddresses;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.Text;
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
            description = "The dat.conf entry (default: " + DEFAULT_ENTRY + "). A client opens the server's.")
    private @Nullable String entry;

    @Option(
            names = "--port",
            order = 5,
            paramLabel = "N",
            description = "The TCP port for the server's address (default: " + DEFAULT_PORT + "; 0: any free one).")
    private @Nullable Integer port;

    @Option(
            names = "--timeout",
            order = 8,
            paramLabel = "SECONDS",
            description = "How long the peer may be stopped or out of reach (default: 30).")
    private Duration timeout = Duration.ofSeconds(30);

    @Override
    void validate(CommandSpec command) {
        port = withPortOfHost("--port", port);
        if (timeout.compareTo(Heartbeat.MIN_TIMEOUT) < 0) {
            throw new ParameterException(
                    command.commandLine(), "--timeout must be at least " + Text.seconds(Heartbeat.MIN_TIMEOUT));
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
