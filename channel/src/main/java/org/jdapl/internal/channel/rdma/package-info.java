/**
 * One-sided access on a channel. {@link org.jdapl.internal.channel.rdma.Exposures} is the side that owns the memory, and
 * {@link org.jdapl.internal.channel.rdma.TransferQueue} the side that reads and writes it.
 */
@NullMarked
package org.jdapl.internal.channel.rdma;

import org.jspecify.annotations.NullMarked;
