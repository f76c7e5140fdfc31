/**
 * Internal: the device port. A device moves bytes, and knows nothing of DAT's rules.
 *
 * <p>As with hardware, the caller writes {@link org.jdapl.internal.common.device.work.WorkRequest}s into a {@link
 * org.jdapl.internal.common.device.work.WorkQueue} and tells the queue pair, which reports to that queue as they finish. A
 * completion queue and the work queues that use it share one {@link org.jdapl.internal.common.concurrent.QueueLock}. A
 * method is called with that lock only where it says so. The caller closes children before parents, closes each object
 * once, and has checked all arguments.
 */
@NullMarked
package org.jdapl.internal.common.device;

import org.jspecify.annotations.NullMarked;
