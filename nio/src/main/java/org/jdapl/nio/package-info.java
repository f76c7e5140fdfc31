/**
 * Runs unmodified NIO programs over jdapl. Every connection starts as TCP, and moves to jdapl if both of its ends have it.
 * Start from {@link org.jdapl.nio.JdaplSelectorProvider}.
 */
@NullMarked
package org.jdapl.nio;

import org.jspecify.annotations.NullMarked;
