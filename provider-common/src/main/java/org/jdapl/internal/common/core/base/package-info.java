/**
 * What all DAT objects share: lifetimes, argument checks, counters and the control thread. This is the lowest package
 * of the core, and it uses only the device SPI, the CM SPI and the utilities below those. Start reading at {@link
 * org.jdapl.internal.common.core.base.Resource}.
 */
@NullMarked
package org.jdapl.internal.common.core.base;

import org.jspecify.annotations.NullMarked;
