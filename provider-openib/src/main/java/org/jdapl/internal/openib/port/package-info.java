/**
 * An open port of an RDMA device: its settings, GIDs and paths to peers. Nothing here starts a thread, so an
 * entry can be described without opening an adapter. This package may use {@code ffi} and {@code card}. Start with
 * {@link org.jdapl.internal.openib.port.VerbsContext}.
 */
@NullMarked
package org.jdapl.internal.openib.port;

import org.jspecify.annotations.NullMarked;
