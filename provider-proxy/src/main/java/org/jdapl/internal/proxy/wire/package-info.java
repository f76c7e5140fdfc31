/**
 * The protocol between a proxy and its clients. Its bytes are released, both on the socket and in shared memory. This
 * package uses only the API and {@code provider-common}.
 *
 * <p>The control path is a Unix socket. A client sends {@link org.jdapl.internal.proxy.wire.Requests}, which the proxy
 * starts in order. Each gets one of the {@link org.jdapl.internal.proxy.wire.Replies}: in any order if the replies have
 * tags, and otherwise in the same order. The proxy may send {@link org.jdapl.internal.proxy.wire.Notices} at any time.
 * The data path is shared memory. Posts and completions go through a {@link org.jdapl.internal.proxy.wire.SlotRing},
 * and wake-ups through the {@link org.jdapl.internal.proxy.wire.ProxyDoorbellPage}. Start reading at {@code Requests}.
 */
@NullMarked
package org.jdapl.internal.proxy.wire;

import org.jspecify.annotations.NullMarked;
