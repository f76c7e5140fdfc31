/**
 * The data path of the verbs device: QPs, CQs and SRQs, and the regions, windows and address handles that work requests
 * name. The queue lock of a completion queue guards that queue and every work queue that completes on it. This package
 * may use {@code ffi}, {@code card} and {@code port}. Start with {@link org.jdapl.internal.openib.queue.VerbsQueuePair}.
 */
@NullMarked
package org.jdapl.internal.openib.queue;

import org.jspecify.annotations.NullMarked;
