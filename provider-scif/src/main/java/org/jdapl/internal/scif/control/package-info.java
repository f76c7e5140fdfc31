/**
 * Internal: the Unix sockets between {@code scif0} adapters. They carry memory files and messages about those files,
 * but no application data. Of {@code scif0}'s packages, this one may use only {@code shm}. Start reading at {@link
 * org.jdapl.internal.scif.control.PeerSocket}.
 */
@NullMarked
package org.jdapl.internal.scif.control;

import org.jspecify.annotations.NullMarked;
