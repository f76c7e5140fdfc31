/**
 * Internal: the handshake port. A handshake brings two queue pairs together, and knows nothing of DAT's states.
 *
 * <p>Every call across this port, in either direction, is made with the adapter's control lock, so a handshake needs no
 * lock of its own and must never wait for a peer. Its own threads get that lock only through the {@link
 * org.jdapl.internal.common.handshake.Scheduler}.
 */
@NullMarked
package org.jdapl.internal.common.handshake;

import org.jspecify.annotations.NullMarked;
