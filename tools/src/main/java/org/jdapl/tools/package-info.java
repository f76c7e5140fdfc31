/** The {@code jdapl} command. Its interface is the command line; these classes are internal. */
@NullMarked
package org.jdapl.tools;

import org.jspecify.annotations.NullMarked;
