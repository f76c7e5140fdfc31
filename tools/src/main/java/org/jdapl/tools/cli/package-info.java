/**
 * The output and the error reporting that all commands share: escaped text, JSON and exit statuses. It also parses
 * flags and starts JVMs. This package uses no other package of the tools. Start at {@code ErrorReport}.
 */
@NullMarked
package org.jdapl.tools.cli;

import org.jspecify.annotations.NullMarked;
