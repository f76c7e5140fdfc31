/**
 * Reliable tagged messages over datagrams, to many peers with no connections. This package uses only the public DAT
 * API. Applications start at {@link org.jdapl.messaging.Messenger}. To read the implementation, start at
 * {@code MessengerLoop}, and then read {@code PeerSession} for the protocol and {@code PacketFlyweight} for the wire
 * format.
 */
@NullMarked
package org.jdapl.messaging;

import org.jspecify.annotations.NullMarked;
