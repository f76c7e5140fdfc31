/** How to start the measured programs and read their figures. */
@NullMarked
package org.jdapl.benchmarks.programs;

import org.jspecify.annotations.NullMarked;
