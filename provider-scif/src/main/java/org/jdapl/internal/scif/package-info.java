/**
 * Internal: {@code scif0}, a software adapter over shared memory.
 *
 * <p>Adapters meet over Unix sockets ({@code Link}), which carry only memory files and news of them. Each direction of a
 * connection is a {@code Channel}, with a {@code Lane} at either end. A lane is hot, and looked at by every poll of its
 * completion queue, or cold, and then its peer rings the owner's {@code Bell}. The {@code ProgressThread} stands in for an
 * application that does not poll.
 *
 * <p>The device's monitor guards all but the data path, which the queue locks guard. The monitor is taken first. Shared
 * memory is touched only with one of them, so it can be unmapped once it is out of reach and each lock has been free.
 */
@NullMarked
package org.jdapl.internal.scif;

import org.jspecify.annotations.NullMarked;
