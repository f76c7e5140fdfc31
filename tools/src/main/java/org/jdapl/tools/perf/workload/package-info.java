/** Internal. */
@NullMarked
package org.jdapl.tools.perf.workload;

import org.jspecify.annotations.NullMarked;
