package org.jdapl.tools.perf;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.internal.value.Values;
import org.jdapl.registry.Dat;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.cli.HelpOption;
import org.jdapl.tools.cli.HelpText;
import org.jdapl.tools.cli.IgnoredFlags;
import org.jdapl.tools.pair.OutOfBandOptions;
import org.jdapl.tools.pair.OutOfBandSync;
import org.jdapl.tools.perf.workload.PerfConfig;
import org.jdapl.tools.perf.workload.PerfConnection;
import org.jdapl.tools.perf.workload.TestKind;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** Measures one kind of transfer between two processes. */
@Command(
        name = "perf",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Measures the latency or the bandwidth of one kind of transfer.",
            "",
            "For each size, the command warms up the JVM and then measures two passes: the first gives"
                    + " the mean and the rates, and the second the percentiles. Both sides poll by default, so"
                    + " give them two idle CPU cores.",
            ""
        },
        footer = {
            "",
            "Tests:",
            "  send-lat         Latency of a message (half a round trip)",
            "  write-lat        Latency of an RDMA write (half a round trip)",
            "  read-lat         Latency of an RDMA read, from post to completion",
            "  atomic-lat       Latency of a fetch-and-add, from post to completion",
            "  send-bw          Bandwidth of a stream of messages",
            "  write-bw         Bandwidth of a stream of RDMA writes",
            "  read-bw          Bandwidth of a stream of RDMA reads",
            "  channel-lat      Latency of a MessageChannel (half a round trip)",
            "  channel-bw       Bandwidth of a MessageChannel",
            "  connect          Time to open and close a connection",
            "  register         Time to register and deregister a direct buffer",
            "  register-cached  Time to acquire and release a cached registration",
            "",
            HelpText.SIDES + " The client chooses the test and prints the result, so the server needs only -P. The two"
                    + " register tests run in one process, without a server.",
            "",
            HelpText.ENTRY,
            "",
            HelpText.VALUES,
            "",
            "Examples:",
            "  jdapl perf --pair --test send-lat    # both sides, over shared memory",
            "  jdapl perf -P ofa-v2-ib0             # the server, on the host node1",
            "  jdapl perf -h node1 --test write-bw  # its client, on another host"
        })
public final class PerfCommand implements Callable<Integer> {

    private static final int MAX_BUFFERS = 1_000_000;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    OutOfBandOptions roleOptions = new OutOfBandOptions();

    @Option(
            names = "--test",
            order = 10,
            paramLabel = "T",
            converter = TestConverter.class,
            description = "The test to run, from the list below (default: ${DEFAULT-VALUE}).")
    TestKind test = TestKind.SEND_LAT;

    @Option(
            names = "--size",
            order = 11,
            paramLabel = "N",
            converter = SizesConverter.class,
            description = "Bytes in each transfer (default: 8 for latency, 64K for bandwidth, 1M for the"
                    + " register tests). 8,64 measures two sizes, and 8..1M doubles the size from 8 up to 1M.")
    @Nullable
    Sizes sizes;

    @Option(
            names = "--iterations",
            order = 12,
            paramLabel = "N",
            description = "The number of round trips or operations in each pass. Use this option or"
                    + " --duration, not both.")
    @Nullable
    Long iterations;

    @Option(
            names = "--duration",
            order = 13,
            paramLabel = "SECONDS",
            description = "The approximate time of each pass (default: 1).")
    @Nullable
    Duration duration;

    @Option(
            names = "--warmup",
            order = 14,
            paramLabel = "SECONDS",
            description = "The time limit for the warm-up, which ends earlier once the just-in-time (JIT)"
                    + " compiler is idle (default: 10).")
    Duration warmUp = Duration.ofSeconds(10);

    @Option(names = "--blocking", order = 15, description = "Wait for events instead of polling. Not for write-lat.")
    boolean blocking;

    @Option(
            names = "--idle",
            order = 16,
            paramLabel = "N",
            description = "Keep N more connections open and idle, to show what they cost the measured"
                    + " connection (default: 0).")
    int idle;

    @Option(
            names = "--verify",
            order = 17,
            description = "Check the bytes of every transfer, which slows the test. By default, only the last"
                    + " transfer of a pass is checked.")
    boolean verify;

    @Option(
            names = "--buffers",
            order = 18,
            paramLabel = "N",
            description = "For the register tests: cycle through N buffers (default: 1).")
    @Nullable
    Integer buffers;

    @Option(names = "--json", order = 19, description = "Print the result as one line of JSON for each size.")
    boolean json;

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() throws InterruptedException {
        Sizes chosen = sizes == null ? new Sizes(List.of(test.defaultSize())) : sizes;
        for (int size : chosen.values()) {
            require(
                    size == test.defaultSize() || test.largestSize() > test.defaultSize(),
                    test + " supports only --size " + test.defaultSize());
            ErrorReport.requireRange(command, "--size", size, test.minSize(), test.largestSize());
        }
        ErrorReport.requireRange(command, "--idle", idle, 0, PerfConfig.MAX_IDLE);
        require(
                !blocking || test != TestKind.WRITE_LAT,
                "write-lat cannot be --blocking, because an RDMA write causes no event at its target to wait for");
        PerfConfig config = new PerfConfig(test, chosen.largest(), idle, blocking, verify);
        if (iterations != null) {
            ErrorReport.requireRange(command, "--iterations", iterations, 1, Long.MAX_VALUE);
            require(duration == null, "give --iterations or --duration, not both");
        }
        require(duration == null || !duration.isZero(), "--duration must be above 0");
        if (test.isLocal()) {
            return runLocal(config, chosen);
        }
        require(buffers == null, "--buffers is only for the tests register and register-cached");
        if (roleOptions.isServer() && !roleOptions.isPair()) {
            IgnoredFlags.noteNoEffect(
                    command,
                    "on a server, since the client chooses the test",
                    "--test",
                    "--size",
                    "--iterations",
                    "--duration",
                    "--warmup",
                    "--blocking",
                    "--idle",
                    "--verify",
                    "--json");
        }
        return roleOptions.run(() -> runSide(config, chosen));
    }

    /**
     * Runs a test that needs no peer. {@code --pair} is accepted and ignored, so that one command line serves every
     * test.
     */
    private int runLocal(PerfConfig config, Sizes chosen) throws InterruptedException {
        require(
                roleOptions.isServer() && idle == 0 && !blocking && !verify,
                test + " has no peer, and so takes no -h, --idle, --blocking or --verify");
        IgnoredFlags.noteNoEffect(
                command, "on " + test + ", which has no peer", "-s", "--port", "--qualifier", "--timeout");
        int count = buffers == null ? 1 : buffers;
        ErrorReport.requireRange(command, "--buffers", count, 1, MAX_BUFFERS);
        try (InterfaceAdapter adapter = Dat.open(roleOptions.entry())) {
            measure(new RegistrationBenchmark(adapter, config, count), chosen.values(), adapter.name());
        }
        return ExitCode.OK;
    }

    private int runSide(PerfConfig config, Sizes chosen) throws InterruptedException {
        // Progress goes to standard error, which leaves standard output to the result.
        try (OutOfBandSync sync =
                        new OutOfBandSync(roleOptions, command.commandLine().getErr()::println);
                InterfaceAdapter adapter = Dat.open(sync.entry())) {
            if (roleOptions.isServer()) {
                PerfConnection connection = PerfConnection.accept(adapter, sync);
                new PerfServer(connection).serve();
                connection.disconnect();
            } else {
                PerfConnection connection = PerfConnection.connect(adapter, sync, config);
                PerfClient client = new PerfClient(connection);
                measure(client, chosen.values(), adapter.name());
                client.stopServer();
                connection.disconnect();
            }
        }
        return ExitCode.OK;
    }

    private void measure(BenchmarkRunner runner, List<Integer> chosen, String entry) throws InterruptedException {
        PerfReport report = new PerfReport(command.commandLine().getOut(), json, chosen.size() > 1);
        boolean warned = false;
        Duration pass = duration == null ? Duration.ofSeconds(1) : duration;
        try (ProgressLine progress = new ProgressLine(command.commandLine().getErr())) {
            for (int i = 0; i < chosen.size(); i++) {
                int size = chosen.get(i);
                String stage = test + ", " + size + " bytes (" + (i + 1) + " of " + chosen.size() + "): ";
                progress.show(stage + "warming up");
                if (!runner.warmUp(size, warmUp.toNanos()) && !warned) {
                    warned = true;
                    progress.clear();
                    ErrorReport.note(
                            command,
                            "the JIT compiler may not have settled during the warm-up, so the times may be too"
                                    + " high; try a longer --warmup");
                }
                progress.show(stage + "measuring");
                Result result =
                        runner.measure(size, iterations == null ? runner.stepsIn((double) pass.toNanos()) : iterations);
                progress.clear();
                report.print(result.fields(entry));
            }
        }
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), message);
        }
    }

    static final class TestConverter implements ITypeConverter<TestKind> {
        @Override
        public TestKind convert(String text) {
            return Arrays.stream(TestKind.values())
                    .filter(kind ->
                            kind.toString().equalsIgnoreCase(Values.text(text).replace('_', '-')))
                    .findFirst()
                    .orElseThrow(() -> new TypeConversionException(
                            "'" + text + "' is not one of " + Arrays.toString(TestKind.values())));
        }
    }

    static final class SizesConverter implements ITypeConverter<Sizes> {
        @Override
        public Sizes convert(String text) {
            return Sizes.parse(text);
        }
    }
}
