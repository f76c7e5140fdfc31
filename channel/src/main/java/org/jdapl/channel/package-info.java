/**
 * Messages, byte streams and one-sided access between processes, on any entry of {@code dat.conf} and with no RDMA object in
 * sight. Start with {@link org.jdapl.channel.Network}.
 */
@NullMarked
package org.jdapl.channel;

import org.jspecify.annotations.NullMarked;
