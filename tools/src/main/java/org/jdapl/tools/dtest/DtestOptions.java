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
            description = "Bytes in each transfer (default: " + DEFAULT_SIZE + "; 1 with plain -W).")
    @Nullable
    Integer givenSize;

    @Option(
            names = "-B",
            order = 11,
            paramLabel = "N",
            description = "Writes, or rounds of -W (default: " + DEFAULT_BURST + ").")
    int burst = DEFAULT_BURST;

    @Option(
            names = "-S",
            order = 12,
            paramLabel = "N",
            description = "Wait for every Nth write (default: " + DEFAULT_SIGNAL_RATE + "; 1 with -W).")
    int signalRate = DEFAULT_SIGNAL_RATE;

    @Option(names = "-u", order = 13, description = "Only the client writes.")
    boolean oneWay;

    @Option(names = "-w", order = 14, description = "Only writes, the last with immediate data.")
    boolean writeOnly;

    @Option(names = "-a", order = 17, description = "With -W or -D: sweep the sizes up to -b, doubling.")
    boolean allSizes;

    @Option(
            names = "-i",
            order = 18,
            converter = Converters.Size.class,
            paramLabel = "N",
            description = "As -a, in steps of N bytes.")
    @Nullable
    Integer increment;

    @Option(names = "-p", order = 19, description = "Poll for completions instead of waiting.")
    boolean polling;

    @Option(names = "-c", order = 20, description = "Wait for completions on a notification object.")
    boolean notification;

    @Option(names = "-d", order = 21, paramLabel = "N", description = "The server waits N seconds before it accepts.")
    Duration delay = Duration.ZERO;

    @Option(names = "-t", order = 22, description = "Print how long the set-up calls took.")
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

    @Option(names = "-W", order = 15, description = "A ping-pong of writes. It resets -B and -S, so put them after it.")
    void setWritePingPong(boolean given) {
        if (given) {
            writePingPong = true;
            burstWasReset |= burst != DEFAULT_BURST;
            signalRateWasReset |= signalRate != DEFAULT_SIGNAL_RATE && signalRate != 1;
            burst = DEFAULT_BURST;
            signalRate = 1;
        }
    }

    @Option(names = "-D", order = 16, description = "As -W, with changing data that is checked in every round.")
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
