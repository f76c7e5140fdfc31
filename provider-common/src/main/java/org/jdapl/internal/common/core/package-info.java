/**
 * Internal: DAT's objects and rules, over any device and handshake.
 *
 * <p>There are two kinds of lock. An adapter's control lock guards lifetimes and connection states. A dispatcher's queue
 * lock guards its events and the work queues that report to it. A thread may take a queue lock while it holds the control
 * lock, never the reverse.
 */
@NullMarked
package org.jdapl.internal.common.core;

import org.jspecify.annotations.NullMarked;
