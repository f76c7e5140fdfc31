package org.jdapl.tools.pair;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdapl.internal.value.HostPort;
import org.jdapl.tools.cli.IgnoredFlags;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The option {@code --pair}, and the hidden options by which its runner tells each process its side. */
public class PairOptions {
    static final String AS_SERVER = IgnoredFlags.PAIRED + "server";
    static final String AS_CLIENT = IgnoredFlags.PAIRED + "client";

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Option(
            names = "--pair",
            order = 1,
            description = "Run both the server and the client, as two processes on this machine.")
    private boolean pair;

    @Option(names = AS_SERVER, hidden = true)
    private boolean pairedServer;

    /** The location and the qualifier that the paired server announced. */
    @Option(names = AS_CLIENT, hidden = true, split = ",")
    private List<String> pairedClient = new ArrayList<>();

    /**
     * Runs this process's side of a test, or with {@code --pair} two processes, and returns the exit status.
     *
     * @param arguments for the two processes, from the command's name on
     */
    public final int run(List<String> arguments, Side side) throws InterruptedException {
        if (pairedServer || !pairedClient.isEmpty()) {
            PairRunner.endWithParent();
        } else if (pair) {
            return new PairRunner(command, arguments).run();
        }
        return side.run();
    }

    /**
     * Tells the runner to start the client, if this process is the server of a pair. The server must be listening.
     *
     * @param location a TCP port or an address, without a comma
     */
    public final void announce(String location, long qualifier) {
        if (pairedServer) {
            PairRunner.announce(command, location, qualifier);
        }
    }

    /** Tells whether this process runs both sides, or is one of them. */
    public final boolean isPair() {
        return pair;
    }

    public final boolean isPairedServer() {
        return pairedServer;
    }

    /** Returns the location that the server announced, if this process is the client of a pair. */
    public final Optional<String> announcedLocation() {
        return pairedClient.stream().findFirst();
    }

    /** Returns the qualifier that the server announced, if this process is the client of a pair. */
    public final Optional<Integer> announcedQualifier() {
        return pairedClient.stream().skip(1).findFirst().map(Integer::parseInt);
    }

    /** Returns a port or a qualifier. If none is given, a pair takes any free one, for which 0 stands. */
    public final int givenOr(@Nullable Integer given, int fallback) {
        if (given != null) {
            return given;
        }
        return pair ? 0 : fallback;
    }

    /** Returns an option's value, for which the port in another option's {@code HOST:PORT} may stand. */
    public final @Nullable Integer withPortOf(
            String hostOption, @Nullable HostPort host, String option, @Nullable Integer given) {
        if (host == null || host.port().isEmpty()) {
            return given;
        }
        int port = host.port().getAsInt();
        if (given != null && given != port) {
            throw new ParameterException(
                    command.commandLine(), hostOption + " has the port " + port + ", but " + option + " is " + given);
        }
        return port;
    }

    /** Rejects an option that names a server. */
    public final void requireNoPair(String option) {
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
