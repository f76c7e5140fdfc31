package org.jdapl.tools.pair;

import java.util.Optional;
import org.jdapl.internal.value.HostPort;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.IgnoredFlags;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options that make this process the server of a test, its client, or the runner of both. */
public class RoleOptions extends PairOptions {
    public static final String DEFAULT_ENTRY = "ofa-v2-scif0-m";

    private static final int DEFAULT_QUALIFIER = 45248;

    private @Nullable HostPort host;
    private boolean clientByAddress;

    private @Nullable Integer qualifier;
    private int defaultQualifier = DEFAULT_QUALIFIER;

    // As in C, the later of -s and -h wins.
    @Option(names = "-s", order = 2, description = "Be the server (the default).")
    void setServer(boolean server) {
        if (server) {
            host = null;
        }
    }

    @Option(
            names = "-h",
            order = 3,
            paramLabel = "HOST",
            description = "Be the client, and connect to the server on HOST.")
    void setHost(HostPort host) {
        this.host = host;
    }

    @Option(
            names = "--qualifier",
            order = 6,
            paramLabel = "N",
            description = "The server's connection qualifier, which is DAT's port number (default: " + DEFAULT_QUALIFIER
                    + "). With 0, the server picks a free qualifier and prints it.")
    public void setQualifier(int qualifier) {
        this.qualifier = qualifier;
    }

    /** Replaces the default qualifier, for a test that has its own. */
    public void setDefaultQualifier(int defaultQualifier) {
        this.defaultQualifier = defaultQualifier;
    }

    /** Runs this process's side of a test, or with {@code --pair} two processes, and returns the exit status. */
    public int run(Side side) throws InterruptedException {
        if (host != null) {
            requireNoPair("-h");
        }
        validate(command);
        noteOverridden();
        ErrorReport.requireRange(command, "--qualifier", qualifier(), isServer() ? 0 : 1, Integer.MAX_VALUE);
        return run(command.root().commandLine().getParseResult().originalArgs(), side);
    }

    public boolean isServer() {
        return host == null && !clientByAddress && announcedLocation().isEmpty();
    }

    /** Makes this process the client, because an option other than {@code -h} gave the server's address. */
    public void setClientByAddress(String option) {
        requireNoPair(option);
        clientByAddress = true;
    }

    /** Returns the qualifier. In a server, 0 stands for any free qualifier. */
    public int qualifier() {
        return announcedQualifier().orElse(givenOr(qualifier, defaultQualifier));
    }

    /** Rejects wrong values. Without an address record, the only port that a client needs is the qualifier. */
    void validate(CommandSpec command) {
        qualifier = withPortOfHost("--qualifier", qualifier);
    }

    /** Returns an option's value, for which {@code -h HOST:PORT} may stand. */
    @Nullable
    Integer withPortOfHost(String option, @Nullable Integer given) {
        return withPortOf("-h", host, option, given);
    }

    /** Returns the host that {@code -h} names. */
    public Optional<String> givenHost() {
        return Optional.ofNullable(host).map(HostPort::host);
    }

    void note(String message) {
        ErrorReport.note(command, message);
    }

    private void noteOverridden() {
        if (isPair()) {
            IgnoredFlags.noteNoEffect(command, "with --pair", "-s");
        } else if (clientByAddress) {
            IgnoredFlags.noteNoEffect(command, "with the server's address", "-s", "-h");
        } else if (isServer()) {
            IgnoredFlags.noteNoEffect(command, "before -s", "-h");
        } else {
            IgnoredFlags.noteNoEffect(command, "before -h", "-s");
        }
        if (IgnoredFlags.isGiven(command, "-p")
                && command.findOption("-p").arity().min() > 0
                && IgnoredFlags.isGiven(command, "--qualifier")) {
            IgnoredFlags.note(command, "-p and --qualifier are the same option; the last value is used: " + qualifier);
        }
    }
}
