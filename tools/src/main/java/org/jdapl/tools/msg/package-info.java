/** The {@code msg} command: messages over datagrams, from a shell. */
@NullMarked
package org.jdapl.tools.msg;

import org.jspecify.annotations.NullMarked;
