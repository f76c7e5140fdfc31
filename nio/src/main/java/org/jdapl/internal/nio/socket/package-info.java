/**
 * The channels and sockets that an application sees. Each wraps a TCP channel of the JDK that never blocks. Start from
 * {@link org.jdapl.internal.nio.socket.SocketEngine}.
 */
@NullMarked
package org.jdapl.internal.nio.socket;

import org.jspecify.annotations.NullMarked;
