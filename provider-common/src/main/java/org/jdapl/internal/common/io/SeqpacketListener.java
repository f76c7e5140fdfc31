package org.jdapl.internal.common.io;

import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;

/** Accepts the connections to a listening {@link SeqpacketSocket}, on the thread of an {@link EpollLoop}. */
public final class SeqpacketListener implements AutoCloseable {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final FileDescriptor socket;
    private final EpollLoop loop;
    private final Object monitor;
    private final Consumer<FileDescriptor> handler;

    /**
     * Starts to accept, and takes over the socket unless it throws.
     *
     * @param monitor is held while a connection is accepted and handled, so none is handled after {@link #close}
     * @param handler takes over each new connection
     */
    public SeqpacketListener(FileDescriptor socket, EpollLoop loop, Object monitor, Consumer<FileDescriptor> handler) {
        this.socket = socket;
        this.loop = loop;
        this.monitor = monitor;
        this.handler = handler;
        loop.add(socket.number(), this::onReadable);
    }

    @Override
    public void close() {
        synchronized (monitor) {
            loop.remove(socket.number());
            socket.close();
        }
    }

    private void onReadable() {
        if (!acceptOne()) {
            // The connection stays queued, so epoll would report it again at once.
            Backoff.park(RETRY_NANOS);
        }
    }

    /** Returns false if a connection could not be accepted, as when the process is out of descriptors. */
    private boolean acceptOne() {
        synchronized (monitor) {
            if (socket.number() < 0) {
                return true;
            }
            int fd = SeqpacketSocket.accept(socket);
            if (fd < 0) {
                return Errno.last() == Errno.EAGAIN;
            }
            handler.accept(new FileDescriptor(fd));
            return true;
        }
    }
}
