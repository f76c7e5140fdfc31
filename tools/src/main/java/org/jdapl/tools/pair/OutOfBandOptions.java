package org.jdapl.tools.pair;

import java.net.InetAddress;
import org.jdapl.tools.cli.ErrorReport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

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

    @Override
    void validate(CommandSpec command) {
        ErrorReport.requireRange(command, "--port", port(), isServer() ? 0 : 1, MAX_PORT);
    }

    String host() {
        return givenHost().orElseGet(() -> InetAddress.getLoopbackAddress().getHostAddress());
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
