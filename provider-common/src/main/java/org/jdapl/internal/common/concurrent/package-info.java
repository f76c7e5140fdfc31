/**
 * Locks, futexes, doorbells and the other tools with which threads and processes synchronise. It uses {@code os},
 * {@code buffer} and {@code config}. Start with {@code QueueLock}, which guards the data path.
 */
@NullMarked
package org.jdapl.internal.common.concurrent;

import org.jspecify.annotations.NullMarked;
