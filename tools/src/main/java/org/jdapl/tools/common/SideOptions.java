package org.jdapl.tools.common;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that say which side of a test this process is, and where the two sides meet. */
public final class SideOptions {
    static final String AS_SERVER = "--as-paired-server";
    static final String AS_CLIENT = "--as-paired-client";

    private static final String DEFAULT_ENTRY = "ofa-v2-scif0-m";
    private static final int DEFAULT_PORT = 15828;
    private static final int DEFAULT_QUALIFIER = 45248;
    private static final int MAX_PORT = 0xffff;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Option(names = "--pair", order = 1, description = "Run both sides, as two local processes.")
    boolean pair;

    @Option(
            names = "-P",
            order = 4,
            paramLabel = "NAME",
            description = "The dat.conf entry (default: " + DEFAULT_ENTRY + "). A client opens the server's.")
    @Nullable
    String entry;

    @Option(
            names = "--port",
            order = 5,
            paramLabel = "N",
            description = "The TCP port for the server's address (default: " + DEFAULT_PORT + "; 0: any free one).")
    @Nullable
    Integer port;

    @Option(
            names = "--qualifier",
            order = 6,
            paramLabel = "N",
            description = "The connection qualifier (default: " + DEFAULT_QUALIFIER + "; 0: any free one).")
    @Nullable
    Integer qualifier;

    @Option(names = AS_SERVER, hidden = true)
    boolean pairedServer;

    /** The port and the qualifier that the paired server found. */
    @Option(names = AS_CLIENT, hidden = true, split = ",")
    List<Integer> pairedClient = new ArrayList<>();

    private @Nullable String host;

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

    /** Runs this process's side of a test, or with {@code --pair} two processes, and returns the exit status. */
    public int run(Side side) throws InterruptedException {
        if (pair && host != null) {
            throw new ParameterException(command.commandLine(), "--pair starts its own server, so it takes no -h");
        }
        int least = host == null ? 0 : 1;
        ErrorReport.requireRange(command, "--port", port(), least, MAX_PORT);
        ErrorReport.requireRange(command, "--qualifier", qualifier(), least, Integer.MAX_VALUE);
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

    String host() {
        return host == null ? InetAddress.getLoopbackAddress().getHostAddress() : host;
    }

    String entry() {
        return entry == null ? DEFAULT_ENTRY : entry;
    }

    int port() {
        return pairedClient.isEmpty() ? givenOr(port, DEFAULT_PORT) : pairedClient.get(0);
    }

    int qualifier() {
        return pairedClient.isEmpty() ? givenOr(qualifier, DEFAULT_QUALIFIER) : pairedClient.get(1);
    }

    private int givenOr(@Nullable Integer given, int usual) {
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
