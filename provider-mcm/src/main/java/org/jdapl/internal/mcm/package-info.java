/** Internal: the datagram handshake, as one state machine and the formats of its messages. */
@NullMarked
package org.jdapl.internal.mcm;

import org.jspecify.annotations.NullMarked;
