/**
 * The objects that the proxy holds for one client, and the thread that forwards that client's work to the device. Each
 * client has one control lock, under which its requests start, and one queue lock, which guards its whole data path.
 * Nothing waits under either: slow device calls run on worker threads.
 *
 * <p>Of this module the package uses {@code wire}, {@code server.quota} and {@code server.dispatch}. Start reading at
 * {@link org.jdapl.internal.proxy.server.resource.ClientAdapter} for the control path, and at {@code ForwardingAgent}
 * for the data path.
 */
@NullMarked
package org.jdapl.internal.proxy.server.resource;

import org.jspecify.annotations.NullMarked;
