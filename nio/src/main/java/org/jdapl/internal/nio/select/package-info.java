/**
 * Waits for sockets and rings together, for selectors and for blocking calls. Start from
 * {@link org.jdapl.internal.nio.select.Poller}.
 */
@NullMarked
package org.jdapl.internal.nio.select;

import org.jspecify.annotations.NullMarked;
