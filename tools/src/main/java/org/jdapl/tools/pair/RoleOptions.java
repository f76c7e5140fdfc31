package org.jdapl.tools.pair;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdapl.tools.cli.ErrorReport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that say which side of a test this process is. A subclass adds how the client finds its server. */
public abstract class RoleOptions {
    public static final String DEFAULT_ENTRY = "ofa-v2-scif0-m";

    static final String AS_SERVER = "--as-paired-server";
    static final String AS_CLIENT = "--as-paired-client";

    private static final int DEFAULT_QUALIFIER = 45248;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    protected CommandSpec command;

    @Option(names = "--pair", order = 1, description = "Run both sides, as two local processes.")
    protected boolean pair;

    protected @Nullable String host;

    @Option(names = AS_SERVER, hidden = true)
    boolean pairedServer;

    /** The place and the qualifier that the paired server announced. */
    @Option(names = AS_CLIENT, hidden = true, split = ",")
    List<String> pairedClient = new ArrayList<>();

    private @Nullable Integer qualifier;
    private int usualQualifier = DEFAULT_QUALIFIER;

    // As in C, the later of -s and -h wins.
    @Option(names = "-s", order = 2, description = "Be the server (the default).")
    void setServer(boolean server) {
        if (server) {
            host = null;
        }
    }

    @Option(names = "-h", order = 3, paramLabel = "HOST", description = "Be the client of the server on HOST.")
    void setHost(String host) {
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
    public void setUsualQualifier(int usualQualifier) {
        this.usualQualifier = usualQualifier;
    }

    /** Runs this process's side of a test, or with {@code --pair} two processes, and returns the exit status. */
    public int run(Side side) throws InterruptedException {
        if (pair && host != null) {
            throw new ParameterException(command.commandLine(), "--pair starts its own server, so it takes no -h");
        }
        validate();
        ErrorReport.requireRange(command, "--qualifier", qualifier(), isServer() ? 0 : 1, Integer.MAX_VALUE);
        if (pairedServer || !pairedClient.isEmpty()) {
            PairRunner.endWithParent();
        } else if (pair) {
            return new PairRunner(command).run();
        }
        return side.run();
    }

    public boolean isServer() {
        return host == null && pairedClient.isEmpty();
    }

    /** Returns the qualifier, which in a server may be 0 for any. */
    public int qualifier() {
        return pairedClient.isEmpty() ? givenOr(qualifier, usualQualifier) : Integer.parseInt(pairedClient.get(1));
    }

    /** In a server that listens: has the client started, if this is a pair. The place is a text with no comma. */
    public void announce(String place, long qualifier) {
        if (pairedServer) {
            PairRunner.announce(command, place, qualifier);
        }
    }

    /** Refuses wrong values of the subclass's options. */
    protected abstract void validate();

    /** Returns the place that the server announced, if this is the client of a pair. */
    protected Optional<String> announcedPlace() {
        return pairedClient.stream().findFirst();
    }

    int givenOr(@Nullable Integer given, int usual) {
        if (given != null) {
            return given;
        }
        return pair ? 0 : usual;
    }

    /** One side of a test. */
    @FunctionalInterface
    public interface Side {
        /** Returns the exit status. */
        int run() throws InterruptedException;
    }
}
