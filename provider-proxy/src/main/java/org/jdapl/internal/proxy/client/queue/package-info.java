/**
 * A client's data path: QPs, SRQs and CQs that forward work to the proxy through shared memory. Posting and polling
 * send no request over the socket. Of this module the package uses {@code wire}, {@code client.rpc} and
 * {@code client.memory}. Start reading at {@link org.jdapl.internal.proxy.client.queue.ProxyQueuePair}, and then
 * {@code SendForwarder}.
 */
@NullMarked
package org.jdapl.internal.proxy.client.queue;

import org.jspecify.annotations.NullMarked;
