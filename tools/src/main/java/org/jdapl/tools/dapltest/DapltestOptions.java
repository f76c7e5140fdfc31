package org.jdapl.tools.dapltest;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.HostPort;
import org.jdapl.internal.value.Values;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Converters;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.IgnoredFlags;
import org.jdapl.tools.dapltest.wire.PerformanceRequest;
import org.jdapl.tools.dapltest.wire.QuitRequest;
import org.jdapl.tools.dapltest.wire.TestRequest;
import org.jdapl.tools.dapltest.wire.TestTransfer;
import org.jdapl.tools.dapltest.wire.TransactionRequest;
import org.jdapl.tools.pair.RoleOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** The flags of C's dapltest, with C's defaults. Each test takes only some of them. */
final class DapltestOptions {
    static final String C_ENTRY = "ofa-v2-ib0";
    static final int DEFAULT_QUALIFIER = 62_000;

    private static final int DEFAULT_COUNT = 1000;
    private static final int MAX_OBJECTS = 1_000_000;
    private static final int DEFAULT_TIMEOUT_SECONDS = 30;
    private static final Map<String, Integer> QUALITIES = Map.of("BE", 0, "HT", 1, "LL", 2, "EC", 4, "PM", 8);

    /** The tests that take an option, for those options that not all take. */
    private static final Map<String, String> TESTS_OF_OPTION = Map.of(
            "-s", "TPQ", "-i", "TP", "-t", "T", "-w", "TL", "-V", "T", "-P", "T", "-r", "T", "-m", "PL", "-p", "P",
            "--pair", "TPQ");

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec command;

    @Option(
            names = "-T",
            order = 0,
            paramLabel = "TEST",
            converter = FirstLetter.class,
            description = {
                "S: be the server (the default).",
                "T: transaction test, which repeats a list of operations.",
                "P: performance test, which times RDMA writes or reads.",
                "Q: stop the server once its running tests have ended.",
                "L: limit test, which counts the objects that an adapter can create. This test needs" + " no server."
            })
    Test test = Test.S;

    @Option(
            names = "-f",
            order = 2,
            paramLabel = "FILE",
            description = "Read arguments from a script file, in which # starts a comment.")
    private @Nullable String unreadScript;

    @Option(
            names = "-D",
            order = 3,
            paramLabel = "NAME",
            description = "The dat.conf entry to open (default: " + C_ENTRY + ", or " + RoleOptions.DEFAULT_ENTRY
                    + " if that entry or its device is absent).")
    @Nullable
    String entry;

    @Option(
            names = "-s",
            order = 4,
            paramLabel = "HOST",
            description = "T, P, Q: the server's host. HOST:N also sets -n. For a ucm or mcm entry on an RDMA"
                    + " card, give the Local Address that the server prints.")
    @Nullable
    HostPort server;

    @Option(
            names = {"-n", "--qualifier"},
            order = 5,
            paramLabel = "N",
            description = "The server's connection qualifier, which is DAT's port number (default: " + DEFAULT_QUALIFIER
                    + "). With 0, the server picks a free qualifier and prints it.")
    @Nullable
    Integer qualifier;

    @Option(
            names = "-i",
            order = 6,
            paramLabel = "N",
            description = "T, P: how many times to repeat the operations (default: " + DEFAULT_COUNT + ").")
    private long iterations = DEFAULT_COUNT;

    @Option(names = "-t", order = 7, paramLabel = "N", description = "T: the number of threads (default: 1).")
    private int threads = 1;

    @Option(
            names = "-w",
            order = 8,
            paramLabel = "N",
            description = {
                "T: the number of connections of each thread (default: 1).",
                "L: the number of open adapters to spread the objects over (default: 1)."
            })
    int width = 1;

    @Option(names = "-V", order = 9, description = "T: check every byte of every listed operation.")
    private boolean validates;

    @Option(names = "-P", order = 10, description = "T: poll for completions instead of waiting.")
    private boolean polling;

    @Option(
            names = "-r",
            order = 11,
            description = "T: make the server listen with reserved service points, each of which accepts one"
                    + " connection on a given endpoint.")
    private boolean reserved;

    @Option(
            names = "-m",
            order = 12,
            paramLabel = "b|p|N",
            description = {
                "P: b (the default) blocks for completions while bandwidth is measured, and p polls.",
                "L: stop at N objects (default: " + DEFAULT_COUNT + ")."
            })
    private @Nullable String modeOrMaximum;

    @Option(
            names = "-p",
            order = 13,
            paramLabel = "N",
            description = "P: the most operations in flight at a time (default: the adapter's limit).")
    private long pipeline = PerformanceRequest.ANY_PIPELINE;

    @Option(
            names = "-R",
            order = 14,
            paramLabel = "QOS",
            description = "The quality of service: BE (the default), HT, LL, EC or PM. This option exists for"
                    + " compatibility with C; every connection is best effort (BE).")
    private String quality = "BE";

    @Option(names = "-d", order = 15, description = "Print each step.")
    boolean debug;

    @Option(
            names = "--timeout",
            order = 16,
            paramLabel = "SECONDS",
            description = "Fail if the other side is silent for this long, plus an allowance for its transfers"
                    + " (default: " + DEFAULT_TIMEOUT_SECONDS + ").")
    Duration timeout = Duration.ofSeconds(DEFAULT_TIMEOUT_SECONDS);

    @Option(
            names = "--max-memory",
            order = 17,
            paramLabel = "SIZE",
            converter = Converters.LargeSize.class,
            description = "The most memory to use for buffers; on a server, for all clients together (default:"
                    + " the JVM's maximum heap size).")
    long maxMemory = Runtime.getRuntime().maxMemory();

    @Parameters(
            paramLabel = "OPERATION",
            description = "T, P: the operations to run. L: the limits to find. See below.")
    private List<String> words = new ArrayList<>();

    /** Rejects what is wrong for every test, and what this test does not take. */
    void validate() {
        if (test == Test.F) {
            throw usageError("-T F is not supported, because it tests DAT's C binding, for example with null handles;"
                    + " to check this machine, run 'jdapl doctor'");
        }
        if (unreadScript != null) {
            throw usageError("-f takes one script file, and a script file cannot name another");
        }
        for (OptionSpec option : command.commandLine().getParseResult().matchedOptions()) {
            String tests = TESTS_OF_OPTION.getOrDefault(option.longestName(), test.name());
            if (!tests.contains(test.name())) {
                throw usageError(option.longestName() + " is for -T " + String.join(" or ", tests.split("", 0))
                        + ", and not for -T " + test + (IgnoredFlags.isGiven(command, "-T") ? "" : ", the default")
                        + (option.longestName().equals("-P") ? "; in dapltest, -D names the entry" : ""));
            }
        }
        if ((test == Test.S || test == Test.Q) && !words.isEmpty()) {
            throw usageError("-T " + test + " takes no operations, but was given " + Values.quoted(words.get(0)));
        }
        ErrorReport.requirePositive(command, "--timeout", timeout);
        ErrorReport.requireRange(command, "--max-memory", maxMemory, 1, Long.MAX_VALUE);
        ErrorReport.requireRange(command, "-t", threads, 1, TestRequest.MAX_CONNECTIONS);
        ErrorReport.requireRange(command, "-w", width, 1, TestRequest.MAX_CONNECTIONS);
        if (!QUALITIES.containsKey(qualityName())) {
            IgnoredFlags.note(
                    command, "-R " + Values.quoted(quality) + " is unknown, so BE (best effort) is used, as in C");
        } else if (quality() != 0) {
            IgnoredFlags.note(command, "-R has no effect, since every connection is best effort");
        }
    }

    /** Returns DAT's code for the quality of service. */
    int quality() {
        return QUALITIES.getOrDefault(qualityName(), 0);
    }

    /** Returns what a client of T, P or Q asks of its server. */
    TestRequest request() {
        return parsed(() -> switch (test) {
            case T -> transaction();
            case P -> new PerformanceRequest(iterations, pipeline, polls(), TransferWords.ofPerformance(words));
            default -> new QuitRequest();
        });
    }

    /** Returns the limits that L looks for, in C's order. */
    Set<Limit> limits() {
        return parsed(() -> words.isEmpty()
                ? EnumSet.allOf(Limit.class)
                : EnumSet.copyOf(words.stream().map(Limit::named).toList()));
    }

    /** Returns the count at which L stops. */
    int maximum() {
        try {
            return modeOrMaximum == null ? DEFAULT_COUNT : (int) Values.number(modeOrMaximum, 1, MAX_OBJECTS);
        } catch (BadValueException e) {
            throw usageError("for -m, " + e.getMessage());
        }
    }

    ParameterException usageError(String message) {
        return new ParameterException(command.commandLine(), message);
    }

    private TransactionRequest transaction() {
        List<TestTransfer> transfers = new ArrayList<>(TransferWords.ofTransaction(words));
        if (transfers.isEmpty() && !validates) {
            throw usageError("-T T needs operations, such as 'client SR server SR'");
        }
        if (transfers.isEmpty()) {
            IgnoredFlags.note(
                    command,
                    "-V checks only the operations that are given, and there are none; add one, such as 'client RW'");
        }
        if (validates) {
            transfers.addAll(TransactionRequest.FOR_VALIDATION);
        }
        return new TransactionRequest(iterations, threads, width, reserved, validates, polling, transfers);
    }

    private boolean polls() {
        String mode = modeOrMaximum == null ? "b" : Values.text(modeOrMaximum).toLowerCase(Locale.ROOT);
        if (mode.isEmpty() || !("blocking".startsWith(mode) || "polling".startsWith(mode))) {
            throw usageError("-m must be b (blocking) or p (polling), not " + Values.quoted(mode));
        }
        return mode.startsWith("p");
    }

    private String qualityName() {
        return Values.text(quality).toUpperCase(Locale.ROOT);
    }

    /** The rules of a request are the server's too, so their failures are not usage errors by themselves. */
    private <T> T parsed(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (CommandException e) {
            throw usageError(String.valueOf(e.getMessage()));
        }
    }

    /** As in C, only the first letter counts, so that {@code -T Transaction} works. */
    static final class FirstLetter implements ITypeConverter<Test> {
        @Override
        public Test convert(String text) {
            return Stream.of(Test.values())
                    .filter(test -> Values.text(text).toUpperCase(Locale.ROOT).startsWith(test.name()))
                    .findFirst()
                    .orElseThrow(() -> new TypeConversionException(Values.quoted(text) + " is not S, T, P, Q or L"));
        }
    }

    /** The values of {@code -T}. */
    enum Test {
        S,
        T,
        P,
        Q,
        L,
        F
    }
}
