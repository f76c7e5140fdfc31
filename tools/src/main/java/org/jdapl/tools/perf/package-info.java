/**
 * The {@code perf} command, which warms a workload up, times it and reports the result. This package may use {@code
 * cli}, {@code pair} and {@code perf.workload}. Start at {@code PerfCommand}, and then read {@code BenchmarkRunner}.
 */
@NullMarked
package org.jdapl.tools.perf;

import org.jspecify.annotations.NullMarked;
