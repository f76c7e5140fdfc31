/**
 * The data path: posting work requests, and turning completions into events. SRQs, memory windows and address handles
 * are here too, because posts use them. This package uses {@code core.memory}, {@code core.event} and {@code
 * core.base}, and knows an endpoint only as a {@link org.jdapl.internal.common.core.queue.QueueOwner}. Start reading at
 * {@link org.jdapl.internal.common.core.queue.PostingQueue}.
 */
@NullMarked
package org.jdapl.internal.common.core.queue;

import org.jspecify.annotations.NullMarked;
