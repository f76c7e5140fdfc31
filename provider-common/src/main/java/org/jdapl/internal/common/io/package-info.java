/**
 * An epoll loop, and Unix sockets that pass file descriptors, for the control paths of the devices and the proxy. It
 * uses the packages up to {@code concurrent}. Start with {@code EpollLoop} and {@code SeqpacketSocket}.
 */
@NullMarked
package org.jdapl.internal.common.io;

import org.jspecify.annotations.NullMarked;
