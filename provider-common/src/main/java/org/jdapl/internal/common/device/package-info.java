/**
 * The device SPI, which {@code scif0}, verbs and the proxy client implement. A device transfers data, and knows nothing
 * of DAT's rules. The SPI is for contributors to jdapl, and may change in any release. This package uses
 * {@code device.work} and the packages below that. Start with {@code Device} and {@code QueuePair}.
 *
 * <p>As with hardware, the caller writes work requests into a {@code WorkQueue} and tells the queue pair, which reports
 * to that queue as they finish. A completion queue and the work queues that use it share one {@code QueueLock}. A
 * method is called under that lock only where its comment says so. The caller has checked all arguments, closes
 * children before their parents, and closes each object once.
 *
 * <p>The methods that create and close protection domains, registrations, queue pairs, SRQs and completion queues may
 * take long, and so may {@code createWindow}, {@code QueuePair.restart} and {@code Device.close}. Several threads call
 * them at once, and a device must not count on the control lock in them. All other methods may be called under the
 * control lock, and must not wait. Where their effect takes time, a future reports it, as {@code QueuePair.stopped}
 * does.
 */
@NullMarked
package org.jdapl.internal.common.device;

import org.jspecify.annotations.NullMarked;
