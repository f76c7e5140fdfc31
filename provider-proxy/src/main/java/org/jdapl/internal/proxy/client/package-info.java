/**
 * The device SPI and the CM SPI, implemented by forwarding to a proxy. In MSS mode the client also opens the device
 * itself, and receives through that. Of this module the package uses {@code wire} and its own subpackages, and never
 * {@code server}. Start reading at {@link org.jdapl.internal.proxy.client.SocketProxyConnector}.
 */
@NullMarked
package org.jdapl.internal.proxy.client;

import org.jspecify.annotations.NullMarked;
