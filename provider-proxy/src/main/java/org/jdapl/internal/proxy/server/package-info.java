/**
 * Internal: the proxy. Each client has a session, with a device, a handshake, locks and threads of its own, so that none can
 * hold up another. Nothing that a client sends or writes is trusted: a bad request is refused, and a bad post ends its session.
 */
@NullMarked
package org.jdapl.internal.proxy.server;

import org.jspecify.annotations.NullMarked;
