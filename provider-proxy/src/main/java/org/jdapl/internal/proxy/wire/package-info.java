/**
 * Internal: what a proxy and its clients share. Control goes over a Unix socket: a client sends one of {@link
 * org.jdapl.internal.proxy.wire.Requests} at a time and gets one of {@link org.jdapl.internal.proxy.wire.Replies}, with
 * {@link org.jdapl.internal.proxy.wire.Notices} in between. Posts and completions go through {@link
 * org.jdapl.internal.proxy.wire.SlotRing}, and attention through the {@link org.jdapl.internal.proxy.wire.ProxyDoorbellPage}.
 */
@NullMarked
package org.jdapl.internal.proxy.wire;

import org.jspecify.annotations.NullMarked;
