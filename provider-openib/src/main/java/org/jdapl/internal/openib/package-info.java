/**
 * The verbs device, which implements the device SPI over libibverbs. This package holds the entry points: the driver,
 * the device and its protection domains. It may use {@code ffi}, {@code card}, {@code port} and {@code queue}, and {@code cma} builds
 * on it. Start with {@link org.jdapl.internal.openib.VerbsDevice}.
 */
@NullMarked
package org.jdapl.internal.openib;

import org.jspecify.annotations.NullMarked;
