/**
 * Runs unmodified NIO programs over jdapl: over shared memory within a host, and over RDMA (remote direct memory
 * access) between hosts. Every connection starts as TCP. Once a connection has carried some traffic, and if both of its
 * ends use this package, it <em>moves</em>: all its later bytes go through jdapl. Otherwise the connection stays on
 * TCP, and the peer notices nothing.
 *
 * <p>Start with {@link org.jdapl.nio.JdaplSelectorProvider}. For code that uses {@link java.net.Socket}, see
 * {@link org.jdapl.nio.JdaplSocketFactory} and {@link org.jdapl.nio.JdaplServerSocketFactory}.
 */
@NullMarked
package org.jdapl.nio;

import org.jspecify.annotations.NullMarked;
