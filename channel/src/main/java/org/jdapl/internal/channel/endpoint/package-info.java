/**
 * The DAT objects under one connection of a channel, and what the connections of a network share. Start with
 * {@link org.jdapl.internal.channel.endpoint.ChannelEndpoint}.
 */
@NullMarked
package org.jdapl.internal.channel.endpoint;

import org.jspecify.annotations.NullMarked;
