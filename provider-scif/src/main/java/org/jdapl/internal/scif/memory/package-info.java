/**
 * Internal: the memory regions and windows of a {@code scif0} adapter, their keys, and the copies and atomic operations
 * on them. Of {@code scif0}'s packages, this one may use {@code shm} and {@code control}. Start reading at {@link
 * org.jdapl.internal.scif.memory.RegionTable}.
 */
@NullMarked
package org.jdapl.internal.scif.memory;

import org.jspecify.annotations.NullMarked;
