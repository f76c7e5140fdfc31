/**
 * Internal: the queue pairs and completion queues of {@code scif0}, which are its data path. This package may use
 * {@code shm}, {@code control} and {@code memory}. Start reading at {@link
 * org.jdapl.internal.scif.queue.ScifCompletionQueue}.
 *
 * <p>Each direction of a connection is a shared channel with a {@code ChannelEnd} in each process. An <em>active</em>
 * end is checked by every poll of its completion queue. An <em>idle</em> end is not, so its peer must ring the
 * doorbell. The {@code ScifProgressAgent} makes progress for an application that is not polling.
 */
@NullMarked
package org.jdapl.internal.scif.queue;

import org.jspecify.annotations.NullMarked;
