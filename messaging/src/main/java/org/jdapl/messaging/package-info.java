/**
 * Reliable tagged messages over datagrams, to many peers with no connections. Applications start at
 * {@link org.jdapl.messaging.Messenger}. To read the implementation, start at {@code MessengerLoop}, and then read
 * {@code PeerSession} for the protocol, {@code PacketFlyweight} for the wire format and {@code TagMatcher} for the receives.
 */
@NullMarked
package org.jdapl.messaging;

import org.jspecify.annotations.NullMarked;
