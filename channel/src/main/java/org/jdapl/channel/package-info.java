/**
 * Sends messages and byte streams between processes, over shared memory within a host and over RDMA between hosts. RDMA
 * (remote direct memory access) lets a network card move data without the kernel. You need to know nothing about it to
 * use this package.
 *
 * <p>Start with {@link org.jdapl.channel.Network}, which listens and connects. A connection is either a
 * {@link org.jdapl.channel.MessageChannel}, which carries whole messages, or a {@link org.jdapl.channel.ByteStream},
 * which works like a TCP socket. The process at the other end is the <em>peer</em>. A message channel can also let its
 * peer read and write a buffer or a file directly: see {@link org.jdapl.channel.Exposed}.
 */
@NullMarked
package org.jdapl.channel;

import org.jspecify.annotations.NullMarked;
