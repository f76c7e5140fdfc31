/**
 * Sends reliable messages to many peers, with no connections to manage. Each message has a <em>tag</em>, a number that
 * you choose, by which the receiver selects the messages that it wants. Applications start at
 * {@link org.jdapl.messaging.Messenger}.
 *
 * <p>To read the implementation, start at {@code MessengerLoop}, and then read {@code PeerSession} for the protocol,
 * {@code PacketFlyweight} for the wire format and {@code TagMatcher} for the receives.
 */
@NullMarked
package org.jdapl.messaging;

import org.jspecify.annotations.NullMarked;
