package org.jdapl.tools.perf;

import java.util.concurrent.Callable;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tools.common.ErrorReport;
import org.jdapl.tools.common.HelpOption;
import org.jdapl.tools.common.Meeting;
import org.jdapl.tools.common.SideOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Measures one kind of transfer between two processes. */
@Command(
        name = "perf",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Measures the latency or the bandwidth of one kind of transfer.",
        footer = "%nThe client chooses the test and prints the result; a server needs only -P.")
public final class PerfCommand implements Callable<Integer> {
    private static final double NANOS_PER_SECOND = 1e9;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    @Mixin
    SideOptions side = new SideOptions();

    @Option(
            names = "--test",
            order = 10,
            paramLabel = "T",
            description = "One of ${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
    TestKind test = TestKind.SEND_LAT;

    @Option(
            names = "--size",
            order = 11,
            paramLabel = "N",
            converter = SizeConverter.class,
            description = "Bytes in each transfer, such as 8, 64K or 1M (default: 8 for latency, 64K for bandwidth).")
    @Nullable
    Integer size;

    @Option(
            names = "--iterations",
            order = 12,
            paramLabel = "N",
            description = "Round trips, or transfers, in each of the two measured passes.")
    @Nullable
    Long iterations;

    @Option(
            names = "--duration",
            order = 13,
            paramLabel = "SECONDS",
            description = "Or about how long each pass takes (default: 1).")
    @Nullable
    Double duration;

    @Option(
            names = "--warmup",
            order = 14,
            paramLabel = "SECONDS",
            description = "The longest wait for the JIT compiler to settle (default: 10).")
    double warmUp = 10;

    @Option(names = "--json", order = 15, description = "Print one JSON object instead of a table.")
    boolean json;

    @Mixin
    HelpOption help = new HelpOption();

    @Override
    public Integer call() throws InterruptedException {
        Plan plan = new Plan(test, size == null ? test.usualSize : size);
        ErrorReport.requireRange(command, "--size", plan.size(), test.leastSize(), Integer.MAX_VALUE);
        if (iterations != null) {
            ErrorReport.requireRange(command, "--iterations", iterations, 1, Long.MAX_VALUE);
            require(duration == null, "give --iterations or --duration, not both");
        }
        require(duration == null || (duration > 0 && Double.isFinite(duration)), "--duration must be above 0");
        require(warmUp >= 0, "--warmup must be at least 0");
        return side.run(() -> runSide(plan));
    }

    private int runSide(Plan plan) throws InterruptedException {
        // Progress goes to standard error, which leaves standard output to the result.
        try (Meeting meeting = new Meeting(side, command.commandLine().getErr()::println);
                InterfaceAdapter adapter = Dat.open(meeting.entry())) {
            if (side.isServer()) {
                Channel channel = Channel.accept(adapter, meeting);
                new Follower(channel).serve();
                channel.part();
            } else {
                Channel channel = Channel.connect(adapter, meeting, plan);
                Result result = measure(new Leader(channel));
                channel.part();
                command.commandLine()
                        .getOut()
                        .println(json ? result.json(adapter.name()) : result.table(adapter.name()));
            }
        }
        return ExitCode.OK;
    }

    private Result measure(Leader leader) throws InterruptedException {
        if (!leader.warmUp((long) (warmUp * NANOS_PER_SECOND))) {
            ErrorReport.note(command, "the JIT compiler may not have settled; a longer --warmup would tell");
        }
        double seconds = duration == null ? 1 : duration;
        Result result = leader.measure(iterations == null ? leader.stepsIn(seconds * NANOS_PER_SECOND) : iterations);
        leader.dismiss();
        return result;
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), message);
        }
    }
}
