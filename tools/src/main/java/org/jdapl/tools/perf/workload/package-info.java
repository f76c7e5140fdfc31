/**
 * The loops that {@code jdapl perf} times, with the connection and the buffers that they run on. This package may use
 * {@code cli} and {@code pair}, but not {@code perf}. Start at {@code Workload}.
 */
@NullMarked
package org.jdapl.tools.perf.workload;

import org.jspecify.annotations.NullMarked;
