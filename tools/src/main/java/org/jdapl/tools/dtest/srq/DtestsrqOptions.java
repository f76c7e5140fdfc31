package org.jdapl.tools.dtest.srq;

import java.time.Duration;
import java.util.Optional;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.value.Durations;
import org.jdapl.tools.cli.Converters;
import org.jdapl.tools.dtest.common.AbstractOptions;
import org.jdapl.tools.pair.EventWaiter;
import org.jdapl.tools.pair.Requirements;
import org.jdapl.tools.pair.RoleOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of C's dtestsrq, with C's defaults and limits. */
final class DtestsrqOptions extends AbstractOptions {
    private static final int MAX_COUNT = 100;
    private static final int DEFAULT_ROUNDS = 3;
    private static final int DEFAULT_TIMEOUT_SECONDS = 10;
    private static final int MAX_QUEUE_PAIR = 0xff_ffff;
    private static final int MAX_LID = 0xffff;
    private static final int GID_BYTES = 16;

    @Option(
            names = "-P",
            order = 4,
            paramLabel = "NAME",
            description = "The dat.conf entry to open (default: " + RoleOptions.DEFAULT_ENTRY + ").")
    String entry = RoleOptions.DEFAULT_ENTRY;

    @Option(
            names = "-q",
            order = 8,
            paramLabel = "QPN",
            converter = Converters.AsInC.class,
            description = "With -l, instead of -h: be the client of the server that has this queue pair number"
                    + " (QPN). The server prints its QPN and LID if its address has them.")
    @Nullable
    Integer queuePair;

    @Option(
            names = "-l",
            order = 9,
            paramLabel = "LID",
            converter = Converters.AsInC.class,
            description = "With -q: the server's InfiniBand local identifier (LID).")
    @Nullable
    Integer lid;

    @Option(
            names = "-c",
            order = 10,
            paramLabel = "N",
            description = "Connections (default: 1; at most " + MAX_COUNT + ").")
    int connections = 1;

    @Option(
            names = "-B",
            order = 11,
            paramLabel = "N",
            description = "Messages on each connection in each round (default: 1; at most " + MAX_COUNT + ").")
    int burst = 1;

    @Option(names = "-t", order = 12, paramLabel = "N", description = "Rounds (default: " + DEFAULT_ROUNDS + ").")
    int rounds = DEFAULT_ROUNDS;

    @Option(
            names = "-b",
            order = 13,
            converter = Converters.Size.class,
            paramLabel = "N",
            description = "Bytes in each message, at least " + MessagePattern.HEADER_BYTES
                    + " (default: the adapter's maximum transmission unit, MTU).")
    @Nullable
    Integer givenSize;

    @Option(
            names = "-S",
            order = 14,
            paramLabel = "N",
            arity = "1",
            description = "1 (the default): use one shared receive queue. 0: give each connection a receive"
                    + " queue of its own.")
    boolean shared = true;

    @Option(
            names = "-u",
            order = 15,
            description = "Send unreliable datagrams (UD), each of at most the MTU. A lost datagram fails the"
                    + " test. cma entries do not support this.")
    boolean datagrams;

    @Option(
            names = "--timeout",
            order = 16,
            paramLabel = "SECONDS",
            description = "Fail if the other side is silent, or the server is not found, for this long (default: "
                    + DEFAULT_TIMEOUT_SECONDS + ").")
    Duration timeout = Duration.ofSeconds(DEFAULT_TIMEOUT_SECONDS);

    boolean shared() {
        return shared;
    }

    int messagesPerRound() {
        return connections * burst;
    }

    Duration timeout() {
        return timeout;
    }

    ServiceType serviceType() {
        return datagrams ? ServiceType.DATAGRAM : ServiceType.RELIABLE;
    }

    /** Returns the name of the test, as C prints it in the result line. */
    String mode() {
        return (datagrams ? "UD" : "RC") + (shared() ? " SRQ" : " none SRQ");
    }

    /** Returns the size of the messages on an adapter, and tells the user if that is less than was asked for. */
    int size(InterfaceAdapter adapter) {
        int mtu = adapter.attributes().mtu();
        if (givenSize == null) {
            return mtu;
        }
        if (datagrams && givenSize > mtu) {
            note("a datagram holds at most the MTU, so -b is lowered to " + mtu);
            return mtu;
        }
        Requirements.requireTransfer(adapter, "-b", givenSize);
        return givenSize;
    }

    void validate() {
        requireRange("-c", connections, 1, MAX_COUNT);
        requireRange("-B", burst, 1, MAX_COUNT);
        requireAtLeast("-t", rounds, 0);

        if (timeout.isZero()) {
            throw usageError("--timeout must be above 0");
        }
        if (givenSize != null) {
            requireAtLeast("-b", givenSize, 1);
            if (givenSize < MessagePattern.HEADER_BYTES) {
                givenSize = MessagePattern.HEADER_BYTES;
                noteFlag("a message must hold this test's header, so -b is raised to " + givenSize);
            }
        }
        if ((queuePair == null) != (lid == null)) {
            throw usageError("-q and -l must be given together");
        }
        if (queuePair != null && lid != null) {
            requireRange("-q", queuePair, 1, MAX_QUEUE_PAIR);
            requireRange("-l", lid, 1, MAX_LID);
        }
    }

    /** Returns the server's address as {@code -q} and {@code -l} give it. */
    Optional<IaAddress> fabricAddress() {
        return queuePair == null || lid == null
                ? Optional.empty()
                : Optional.of(IaAddress.ofFabric(lid, queuePair, new byte[GID_BYTES], 0));
    }

    /** Returns a waiter with {@code --timeout}. With datagrams, and on some providers, only silence shows that the peer has died. */
    EventWaiter waiter(EventWaiter.LivenessCheck liveness) {
        return EventWaiter.blocking(liveness)
                .withTimeout(
                        timeout(),
                        awaited -> "timed out after " + Durations.seconds(timeout) + " (--timeout) waiting for "
                                + awaited);
    }
}
