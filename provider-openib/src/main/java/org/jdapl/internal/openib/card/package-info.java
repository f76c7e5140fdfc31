/**
 * What an RDMA device can do: its limits and capabilities, corrected where its driver misstates them. This package may
 * use {@code ffi}. Start with {@link org.jdapl.internal.openib.card.CardLimits}.
 */
@NullMarked
package org.jdapl.internal.openib.card;

import org.jspecify.annotations.NullMarked;
