/**
 * Work requests, the queues that hold them, and the device objects that a request refers to. Together with
 * {@code device}, this is the interface between the core and a device. It uses {@code device.address} and
 * {@code concurrent}. Start with {@code WorkQueue}.
 */
@NullMarked
package org.jdapl.internal.common.device.work;

import org.jspecify.annotations.NullMarked;
