package org.jdapl.benchmarks;

import java.util.function.Function;
import org.jdapl.benchmarks.programs.Measure;
import org.jspecify.annotations.Nullable;

/**
 * A measure of the table.
 *
 * @param peer what ours is divided by, or empty for a figure that stands alone
 * @param size the bytes of one operation
 */
record Row(String label, String peer, Unit unit, int size, Source source) {
    /** Where the figures come from. */
    sealed interface Source {}

    /** A test of a driver, in which the contenders take turns. All tests of one driver share a JVM. */
    record Turns(Driver driver, String test) implements Source {}

    /** Programs that run one after the other, once in each round. */
    record Programs(
            Function<JdaplRunner, Measure> ours, @Nullable Function<JdaplRunner, Measure> peer) implements Source {}
}
