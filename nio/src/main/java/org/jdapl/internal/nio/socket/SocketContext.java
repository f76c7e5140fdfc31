package org.jdapl.internal.nio.socket;

import java.nio.channels.spi.SelectorProvider;
import org.jdapl.internal.nio.move.Mover;
import org.jdapl.internal.nio.select.Pollers;

/**
 * What the channels of one provider share.
 *
 * @param provider the one that the application sees
 * @param plain whether the channels stand behind sockets of a factory, which behave as {@link java.net.Socket} does
 */
record SocketContext(SelectorProvider provider, Mover mover, Pollers pollers, boolean plain) {}
