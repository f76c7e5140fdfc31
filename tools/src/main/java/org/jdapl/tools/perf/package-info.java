/** The {@code perf} command. It is internal. */
@NullMarked
package org.jdapl.tools.perf;

import org.jspecify.annotations.NullMarked;
