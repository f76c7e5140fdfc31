/**
 * DAT's objects and rules, written once over the device SPI and the CM SPI. This package has the adapter, the
 * protection zone and the code that opens a {@code dat.conf} entry. It may use all its subpackages, which are layered
 * from the bottom as {@code base}, {@code event}, {@code memory}, {@code queue} and {@code endpoint}. Start reading at
 * {@link org.jdapl.internal.common.core.AbstractProvider}.
 *
 * <p>Two kinds of lock matter most. An adapter's control lock guards lifetimes and connection states. An EVD's queue
 * lock guards its events and the work queues that report to it. A thread may take a queue lock while it holds the
 * control lock, but never the reverse. All objects of an adapter share the control lock, each through a field of its
 * own, and {@code @GuardedBy} cannot tell that those are one monitor. So methods assert that they hold it.
 */
@NullMarked
package org.jdapl.internal.common.core;

import org.jspecify.annotations.NullMarked;
