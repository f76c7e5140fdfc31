/** Contenders that take short turns in one pair of pinned JVMs. Start with {@link org.jdapl.benchmarks.duel.Duel}. */
@NullMarked
package org.jdapl.benchmarks.duel;

import org.jspecify.annotations.NullMarked;
