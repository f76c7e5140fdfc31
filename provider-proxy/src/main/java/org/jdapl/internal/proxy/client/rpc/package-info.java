/**
 * A client's socket to the proxy, which carries requests, replies and notices. Of this module it uses only
 * {@code wire}. Start reading at {@link org.jdapl.internal.proxy.client.rpc.ProxyRpc}.
 */
@NullMarked
package org.jdapl.internal.proxy.client.rpc;

import org.jspecify.annotations.NullMarked;
