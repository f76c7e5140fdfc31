/** The harness of {@code tests/bench}. */
@NullMarked
package org.jdapl.benchmarks;

import org.jspecify.annotations.NullMarked;
