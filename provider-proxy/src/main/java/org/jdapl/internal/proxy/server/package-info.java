/**
 * The proxy's process: the listening socket, and a session for each client. Each session has its own device, CM, locks
 * and threads, so that no client can hold up another. Nothing that a client sends or writes is trusted: a bad request
 * is rejected, and a bad post ends the session.
 *
 * <p>Of this module the package uses {@code wire} and its own subpackages, and never {@code client}. Start reading at
 * {@link org.jdapl.internal.proxy.server.ProxyServer}, and then {@code ClientSession}.
 */
@NullMarked
package org.jdapl.internal.proxy.server;

import org.jspecify.annotations.NullMarked;
