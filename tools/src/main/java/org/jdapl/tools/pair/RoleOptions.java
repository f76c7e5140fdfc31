package org.jdapl.tools.pair;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdapl.internal.value.HostPort;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.IgnoredFlags;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that make this process the server of a test, its client, or the runner of both. */
public class RoleOptions {
    public static final String DEFAULT_ENTRY = "ofa-v2-scif0-m";

    static final String AS_SERVER = IgnoredFlags.PAIRED + "server";
    static final String AS_CLIENT = IgnoredFlags.PAIRED + "client";

    private static final int DEFAULT_QUALIFIER = 45248;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec command;

    @Option(names = "--pair", order = 1, description = "Run both sides, as two local processes.")
    private boolean pair;

    private @Nullable HostPort host;
    private boolean clientByAddress;

    @Option(names = AS_SERVER, hidden = true)
    private boolean pairedServer;

    /** The location and the qualifier that the paired server announced. */
    @Option(names = AS_CLIENT, hidden = true, split = ",")
    private List<String> pairedClient = new ArrayList<>();

    private @Nullable Integer qualifier;
    private int defaultQualifier = DEFAULT_QUALIFIER;

    // As in C, the later of -s and -h wins.
    @Option(names = "-s", order = 2, description = "Be the server (the default).")
    void setServer(boolean server) {
        if (server) {
            host = null;
        }
    }

    @Option(names = "-h", order = 3, paramLabel = "HOST", description = "Be the client of the server on HOST.")
    void setHost(HostPort host) {
        this.host = host;
    }

    @Option(
            names = "--qualifier",
            order = 6,
            paramLabel = "N",
            description = "The connection qualifier (default: " + DEFAULT_QUALIFIER + "; 0: any free one).")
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
        if (pairedServer || !pairedClient.isEmpty()) {
            PairRunner.endWithParent();
        } else if (pair) {
            return new PairRunner(command).run();
        }
        return side.run();
    }

    public boolean isServer() {
        return host == null && !clientByAddress && pairedClient.isEmpty();
    }

    /** Makes this process the client, because an option other than {@code -h} gave the server's address. */
    public void setClientByAddress(String option) {
        requireNoPair(option);
        clientByAddress = true;
    }

    /** Returns the qualifier. In a server, 0 stands for any free qualifier. */
    public int qualifier() {
        return pairedClient.isEmpty() ? givenOr(qualifier, defaultQualifier) : Integer.parseInt(pairedClient.get(1));
    }

    /**
     * Tells the runner to start the client, if this process is the server of a pair. The server must be listening.
     *
     * @param location a TCP port or an address, without a comma
     */
    public void announce(String location, long qualifier) {
        if (pairedServer) {
            PairRunner.announce(command, location, qualifier);
        }
    }

    /** Rejects wrong values. Without an address record, the only port that a client needs is the qualifier. */
    void validate(CommandSpec command) {
        qualifier = withPortOfHost("--qualifier", qualifier);
    }

    /** Returns an option's value, for which {@code -h HOST:PORT} may stand. */
    @Nullable
    Integer withPortOfHost(String option, @Nullable Integer given) {
        if (host == null || host.port().isEmpty()) {
            return given;
        }
        int port = host.port().getAsInt();
        if (given != null && given != port) {
            throw new ParameterException(
                    command.commandLine(), "-h has the port " + port + ", but " + option + " is " + given);
        }
        return port;
    }

    /** Tells whether this process runs both sides, or is one of them. */
    public boolean isPair() {
        return pair;
    }

    /** Returns the location that the server announced, if this process is the client of a pair. */
    public Optional<String> announcedLocation() {
        return pairedClient.stream().findFirst();
    }

    /** Returns the host that {@code -h} names. */
    public Optional<String> givenHost() {
        return Optional.ofNullable(host).map(HostPort::host);
    }

    boolean isPairedServer() {
        return pairedServer;
    }

    void note(String message) {
        ErrorReport.note(command, message);
    }

    int givenOr(@Nullable Integer given, int fallback) {
        if (given != null) {
            return given;
        }
        return pair ? 0 : fallback;
    }

    private void noteOverridden() {
        if (pair) {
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
            IgnoredFlags.note(command, "-p and --qualifier are the same, and the last counts: " + qualifier);
        }
    }

    private void requireNoPair(String option) {
        if (pair) {
            throw new ParameterException(
                    command.commandLine(), "--pair starts its own server, so it takes no " + option);
        }
    }

    /** One side of a test. */
    @FunctionalInterface
    public interface Side {
        /** Returns the exit status. */
        int run() throws InterruptedException;
    }
}
