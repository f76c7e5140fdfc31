/**
 * How a session's requests reach their handlers, which threads run the slow ones, and how replies and notices leave.
 * Of this module the package uses only {@code wire}. Start reading at
 * {@link org.jdapl.internal.proxy.server.dispatch.RequestHandlers}.
 */
@NullMarked
package org.jdapl.internal.proxy.server.dispatch;

import org.jspecify.annotations.NullMarked;
