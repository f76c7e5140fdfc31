package org.jdapl.tests.differential;

import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;

/**
 * A sequence of steps, valid and invalid, that a seed decides. Each step is chosen from those that the state allows, so
 * two devices get the same steps for as long as they answer alike. A script has only one outcome, since each step runs
 * until nothing more happens.
 */
public final class Script {
    /** The entry that others are compared with. */
    public static final String REFERENCE = "ofa-v2-scif0-m";

    static final String DEFAULT_SEEDS = "1-4";
    static final int STEPS = 120;

    /**
     * What a script may do on an adapter.
     *
     * @param suppression false on a card that gives a request's error to an earlier one that is suppressed
     */
    public record Scope(boolean windows, boolean suppression) {
        static final Scope ALL = new Scope(true, true);
    }

    private Script() {}

    /** Returns the seeds that {@code jdapl.test.seeds} lists, such as {@code 7,100-199}. */
    public static long[] seeds() {
        return parse(System.getProperty("jdapl.test.seeds", DEFAULT_SEEDS));
    }

    static long[] parse(String seeds) {
        return Arrays.stream(seeds.split(",", -1))
                .map(range -> range.trim().split("-", 2))
                .flatMapToLong(
                        ends -> LongStream.rangeClosed(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1])))
                .toArray();
    }

    /** Pairs entries with seeds in turn, until each seed and each entry but the reference has been used. */
    public static Object[][] assign(String[] entries, long[] seeds) {
        List<String> others =
                Stream.of(entries).filter(entry -> !entry.equals(REFERENCE)).toList();
        return IntStream.range(0, others.isEmpty() ? 0 : Math.max(others.size(), seeds.length))
                .mapToObj(i -> new Object[] {others.get(i % others.size()), seeds[i % seeds.length]})
                .toArray(Object[][]::new);
    }

    /** Runs the script of a seed between two adapters of an entry. */
    public static Transcript run(String entry, long seed, Scope scope) {
        return run(entry, seed, scope, (fixture, step) -> {});
    }

    /** Runs the script of a seed, and calls a fault injector after each step's calls. */
    static Transcript run(String entry, long seed, Scope scope, ObjIntConsumer<ScriptFixture> faultInjector) {
        Transcript transcript = new Transcript(entry, seed);
        try (TestEndpoint first = SharedAdapters.newTestEndpoint(entry, "first of a script");
                TestEndpoint second = SharedAdapters.newTestEndpoint(entry, "second of a script")) {
            ScriptFixture fixture = new ScriptFixture(first, second, scope, new SeededRandom(seed), transcript);
            for (int step = 0; step < STEPS; step++) {
                ScriptStep kind;
                do {
                    kind = ScriptStep.makeAny(fixture);
                } while (transcript.isStepEmpty());
                transcript.cover(kind);
                faultInjector.accept(fixture, step);
                new Observer(fixture).awaitQuiescence();
                fixture.endStep();
            }
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(e.getMessage() + ", with " + transcript.describeStep(), e);
        }
        return transcript;
    }
}
