/**
 * Internal: the layouts of the memory that {@code scif0} adapters share, and the lock-free protocols on that memory.
 * The layouts are released, and a peer can write to them at any time. This package uses no other package of {@code
 * scif0}. Start reading at {@link org.jdapl.internal.scif.shm.SharedChannel}.
 */
@NullMarked
package org.jdapl.internal.scif.shm;

import org.jspecify.annotations.NullMarked;
