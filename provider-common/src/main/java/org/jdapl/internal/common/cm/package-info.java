/**
 * The connection manager (CM) SPI, and the parts that its implementations share. A CM exchanges addresses and
 * parameters with a peer, and connects the queue pairs (QPs) of two endpoints. This package may use the device SPI and
 * the packages below it, but neither {@code cm.wire} nor the core.
 *
 * <p>Every call through this SPI but {@code free}, in either direction, is made with the adapter's control lock, which
 * guards all state of a CM. Start reading at {@link org.jdapl.internal.common.cm.ConnectionManager}.
 */
@NullMarked
package org.jdapl.internal.common.cm;

import org.jspecify.annotations.NullMarked;
