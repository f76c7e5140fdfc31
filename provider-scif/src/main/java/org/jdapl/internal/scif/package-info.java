/**
 * Internal: {@code scif0}, a software RDMA adapter over shared memory. This package implements the entry points of the
 * device SPI, and may use all of its subpackages. Start reading at {@link org.jdapl.internal.scif.ScifDevice}.
 *
 * <p>The subpackages are layers, lowest first. {@code shm} has the layouts of the shared memory. {@code control} has
 * the Unix sockets over which adapters pass memory files. {@code memory} has regions and windows, and {@code queue} has
 * the queue pairs, which move the data.
 *
 * <p>The queue locks guard the data path. The device monitor, which is that of the {@code ScifContext}, guards the rest
 * and is taken first. The channels and the memory of peers are touched only under one of these locks. So such a mapping
 * is first removed from its table, and is unmapped once every queue lock has been free, as after an RCU grace period.
 */
@NullMarked
package org.jdapl.internal.scif;

import org.jspecify.annotations.NullMarked;
