/**
 * The entry point of the {@code jdapl} command. The command line is the only public interface, and all classes under
 * this package are internal. This package may use every subpackage. Start at {@code Main}, which lists the subcommands.
 */
@NullMarked
package org.jdapl.tools;

import org.jspecify.annotations.NullMarked;
