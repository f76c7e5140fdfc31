package org.jdapl.tools.dtest;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.tools.cli.Converters;
import org.jdapl.tools.dtest.common.AbstractOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The flags of C's dtest. They have C's defaults and depend on their order as in C, so that one command line suits both
 * programs.
 */
final class DtestOptions extends AbstractOptions {
    private static final int DEFAULT_SIZE = 4 << 20;
    private static final int DEFAULT_BURST = 1000;
    private static final int DEFAULT_SIGNAL_RATE = 10;

    @Option(
            names = "-b",
            order = 10,
            converter = Converters.Size.class,
            paramLabel = "N",
            description = "Bytes in each transfer (default: " + DEFAULT_SIZE + ", or 1 for -W without -D, -a or -i).")
    @Nullable
    Integer givenSize;

    @Option(
            names = "-B",
            order = 11,
            paramLabel = "N",
            description =
                    "The number of RDMA writes, or of round trips with -W or -D (default: " + DEFAULT_BURST + ").")
    int burst = DEFAULT_BURST;

    @Option(
            names = "-S",
            order = 12,
            paramLabel = "N",
            description = "Request and wait for a completion on every Nth write only (default: " + DEFAULT_SIGNAL_RATE
                    + ", or 1 with -W or -D).")
    int signalRate = DEFAULT_SIGNAL_RATE;

    @Option(names = "-u", order = 13, description = "Write in one direction only, from the client to the server.")
    boolean oneWay;

    @Option(
            names = "-w",
            order = 14,
            description = "Run only the RDMA writes. The last write carries immediate data, a 32-bit value"
                    + " that the other side gets in a completion.")
    boolean writeOnly;

    @Option(
            names = "-a",
            order = 17,
            description = "With -W or -D: repeat the test for each power of two up to -b, and for the sizes 1"
                    + " byte below and above.")
    boolean allSizes;

    @Option(
            names = "-i",
            order = 18,
            converter = Converters.Size.class,
            paramLabel = "N",
            description = "Like -a, but for the multiples of N bytes.")
    @Nullable
    Integer increment;

    @Option(names = "-p", order = 19, description = "Poll for completions instead of waiting.")
    boolean polling;

    @Option(
            names = "-c",
            order = 20,
            description = "Wait for completions on a notification object (DAT's CNO) instead of on the event"
                    + " dispatcher. Overrides -p.")
    boolean notification;

    @Option(
            names = "-d",
            order = 21,
            paramLabel = "N",
            description = "Make the server wait N seconds before it accepts the connection (default: 0).")
    Duration delay = Duration.ZERO;

    @Option(names = "-t", order = 22, description = "Print how long the set-up calls and the reads took.")
    boolean timings;

    @Option(
            names = {"-U", "--help"},
            order = 31,
            usageHelp = true,
            description = "Print this help.")
    boolean help;

    boolean writePingPong;
    boolean dataCheck;
    private boolean burstWasReset;
    private boolean signalRateWasReset;

    @Option(
            names = "-W",
            order = 15,
            description = "Run a ping-pong of RDMA writes instead: each side waits for the other side's write,"
                    + " and then writes back. This flag resets -B and -S, so put those after it.")
    void setWritePingPong(boolean given) {
        if (given) {
            writePingPong = true;
            burstWasReset |= burst != DEFAULT_BURST;
            signalRateWasReset |= signalRate != DEFAULT_SIGNAL_RATE && signalRate != 1;
            burst = DEFAULT_BURST;
            signalRate = 1;
        }
    }

    @Option(names = "-D", order = 16, description = "Like -W, but change the data and check it in every round trip.")
    void setDataCheck(boolean given) {
        dataCheck |= given;
        setWritePingPong(given);
    }

    int size() {
        if (givenSize != null) {
            return givenSize;
        }
        return writePingPong && !dataCheck && !sweeps() ? 1 : DEFAULT_SIZE;
    }

    /** Returns the lengths of the write ping-pongs, in order. */
    List<Integer> lengths() {
        int largest = size();
        if (!sweeps()) {
            return List.of(largest);
        }
        List<Integer> lengths = new ArrayList<>();
        int step = step();
        for (long base = Math.max(step, 1); base <= largest; base += step == 0 ? base : step) {
            if (base > 4) {
                lengths.add((int) base - 1);
            }
            lengths.add((int) base);
            if (base > 1 && base < largest) {
                lengths.add((int) base + 1);
            }
        }
        return lengths;
    }

    void validate() {
        requireAtLeast("-b", size(), 1);
        requireAtLeast("-B", burst, 1);
        requireAtLeast("-S", signalRate, 1);

        if (sweeps() && !writePingPong) {
            throw usageError("-a and -i need -W or -D");
        }
        warn();
    }

    private void warn() {
        if (increment != null && increment > size()) {
            noteFlag("-i is capped at -b, which is " + size());
        }
        if (writePingPong) {
            noteNoEffect("with -W or -D", "-u", "-w");
        }
        if (notification) {
            noteNoEffect("with -c", "-p");
        }
        if (signalRateWasReset && signalRate == 1) {
            noteFlag("-W and -D reset -S to 1, as in C; put -S after them");
        }
        if (burstWasReset && burst == DEFAULT_BURST) {
            noteFlag("-W and -D reset -B to " + DEFAULT_BURST + ", as in C; put -B after them");
        }
    }

    private boolean sweeps() {
        return allSizes || increment != null;
    }

    private int step() {
        return increment == null ? 0 : Math.min(increment, size());
    }
}
