/** The programs that the harness times. */
@NullMarked
package org.jdapl.benchmarks.drivers;

import org.jspecify.annotations.NullMarked;
