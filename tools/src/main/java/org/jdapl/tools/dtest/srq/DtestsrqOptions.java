package org.jdapl.tools.dtest.srq;

import java.time.Duration;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ServiceType;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.pair.Requirements;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** C's flags, with C's defaults and limits. */
final class DtestsrqOptions {
    private static final int MOST = 100;
    private static final int DEFAULT_ROUNDS = 3;
    private static final int DEFAULT_TIMEOUT_SECONDS = 10;

    @Option(names = "-c", order = 10, paramLabel = "N", description = "Connections (default: 1; at most " + MOST + ").")
    int connections = 1;

    @Option(
            names = "-B",
            order = 11,
            paramLabel = "N",
            description = "Messages on each connection in each round (default: 1; at most " + MOST + ").")
    int burst = 1;

    @Option(names = "-t", order = 12, paramLabel = "N", description = "Rounds (default: " + DEFAULT_ROUNDS + ").")
    int rounds = DEFAULT_ROUNDS;

    @Option(
            names = "-b",
            order = 13,
            paramLabel = "N",
            description = "Bytes in each message (default: the MTU; at least " + MessagePattern.HEADER_BYTES + ").")
    @Nullable
    Integer givenSize;

    @Option(
            names = "-S",
            order = 14,
            paramLabel = "N",
            description = "1 (the default): one shared receive queue. 0: receives on each endpoint.")
    int sharing = 1;

    @Option(names = "-u", order = 15, description = "Send datagrams (UD), of at most the MTU.")
    boolean datagrams;

    @Option(
            names = "--timeout",
            order = 16,
            paramLabel = "SECONDS",
            description = "How long the peer may be absent or silent (default: " + DEFAULT_TIMEOUT_SECONDS + ").")
    int timeoutSeconds = DEFAULT_TIMEOUT_SECONDS;

    @Option(names = "-v", order = 17, description = "Trace each step.")
    boolean verbose;

    boolean shared() {
        return sharing == 1;
    }

    int messagesPerRound() {
        return connections * burst;
    }

    Duration timeout() {
        return Duration.ofSeconds(timeoutSeconds);
    }

    ServiceType serviceType() {
        return datagrams ? ServiceType.DATAGRAM : ServiceType.RELIABLE;
    }

    /** Returns the name of the test, as in C's verdict. */
    String mode() {
        return (datagrams ? "UD" : "RC") + (shared() ? " SRQ" : " none SRQ");
    }

    /** Returns the size of the messages on an adapter, and tells the user if that is less than was asked for. */
    int size(InterfaceAdapter adapter, CommandSpec command) {
        int mtu = adapter.attributes().mtu();
        if (givenSize == null) {
            return mtu;
        }
        if (datagrams && givenSize > mtu) {
            ErrorReport.note(command, "a datagram holds at most the MTU, so -b is " + mtu);
            return mtu;
        }
        Requirements.requireTransfer(adapter, "-b", givenSize);
        return givenSize;
    }

    void validate(CommandSpec command) {
        ErrorReport.requireRange(command, "-c", connections, 1, MOST);
        ErrorReport.requireRange(command, "-B", burst, 1, MOST);
        ErrorReport.requireRange(command, "-t", rounds, 1, Integer.MAX_VALUE);
        ErrorReport.requireRange(command, "-S", sharing, 0, 1);
        ErrorReport.requireRange(command, "--timeout", timeoutSeconds, 1, Integer.MAX_VALUE);
        if (givenSize != null) {
            ErrorReport.requireRange(command, "-b", givenSize, MessagePattern.HEADER_BYTES, Integer.MAX_VALUE);
        }
    }
}
