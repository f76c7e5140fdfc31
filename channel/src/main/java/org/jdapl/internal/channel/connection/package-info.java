/**
 * The life of a channel's connection: listening, connecting, the handshake, events and the close. Start with
 * {@link org.jdapl.internal.channel.connection.Connection}.
 */
@NullMarked
package org.jdapl.internal.channel.connection;

import org.jspecify.annotations.NullMarked;
