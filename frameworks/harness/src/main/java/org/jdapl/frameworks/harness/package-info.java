/** What tests/programs and tests/bench-programs run. It starts the other modules' programs, and reads their counters. */
@NullMarked
package org.jdapl.frameworks.harness;

import org.jspecify.annotations.NullMarked;
