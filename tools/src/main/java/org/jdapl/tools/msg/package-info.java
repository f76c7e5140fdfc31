/**
 * The {@code msg} command, which sends and receives messages over datagrams from a shell. This package may use {@code
 * cli} and {@code pair}. Start at {@code MsgOptions}, which opens the messenger for all three subcommands.
 */
@NullMarked
package org.jdapl.tools.msg;

import org.jspecify.annotations.NullMarked;
