/**
 * The objects that the proxy holds for one client, and the thread that forwards that client's work to the device. Each
 * client has one control lock, under which its requests run, and one queue lock, which guards its whole data path.
 *
 * <p>Of this module the package uses {@code wire} and {@code server.quota}. Start reading at
 * {@link org.jdapl.internal.proxy.server.resource.ClientAdapter} for the control path, and at {@code ForwardingAgent}
 * for the data path.
 */
@NullMarked
package org.jdapl.internal.proxy.server.resource;

import org.jspecify.annotations.NullMarked;
