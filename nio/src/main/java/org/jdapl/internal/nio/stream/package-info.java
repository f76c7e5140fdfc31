/**
 * The bytes of one connection, which start on TCP and may go on in the rings of a channel. No call here waits. Start from
 * {@link org.jdapl.internal.nio.stream.MovableStream}.
 */
@NullMarked
package org.jdapl.internal.nio.stream;

import org.jspecify.annotations.NullMarked;
