/**
 * Event dispatchers (EVDs) and consumer notification objects (CNOs). This package uses {@code core.base}, and knows
 * work queues only as {@link org.jdapl.internal.common.core.event.EventSource}s. Start reading at {@link
 * org.jdapl.internal.common.core.event.DatEvd}.
 */
@NullMarked
package org.jdapl.internal.common.core.event;

import org.jspecify.annotations.NullMarked;
