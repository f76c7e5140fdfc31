/**
 * Local memory regions (LMRs), their registration in chunks, buffer pools, and the registration cache. This package
 * uses {@code core.base}, and knows memory windows only through a hook in {@link
 * org.jdapl.internal.common.core.memory.ZoneContext}. Start reading at {@link
 * org.jdapl.internal.common.core.memory.DatLmr}.
 */
@NullMarked
package org.jdapl.internal.common.core.memory;

import org.jspecify.annotations.NullMarked;
