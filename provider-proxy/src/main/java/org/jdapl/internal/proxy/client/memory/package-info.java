/**
 * A client's handles for the memory regions, windows and address handles that it has in the proxy. Memory that cannot
 * be shared with the proxy is copied through a bounce buffer. Of this module the package uses {@code wire} and
 * {@code client.rpc}. Start reading at {@link org.jdapl.internal.proxy.client.memory.RegionFactory}.
 */
@NullMarked
package org.jdapl.internal.proxy.client.memory;

import org.jspecify.annotations.NullMarked;
