package org.jdapl.internal.common.io;

import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;

/** Accepts the connections to a listening {@link SeqpacketSocket}, on the thread of an {@link EpollLoop}. */
public final class SeqpacketListener implements AutoCloseable {

    private final FileDescriptor socket;
    private final EpollLoop loop;
    private final Object monitor;
    private final Consumer<FileDescriptor> handler;
    private final Consumer<DatException> onFailure;

    /** Only the loop's thread uses this. */
    private boolean paused;

    /**
     * Starts to accept, and takes over the socket unless it throws.
     *
     * @param monitor is held while a connection is accepted and handled, so none is handled after {@link #close}
     * @param handler takes over each new connection
     */
    public SeqpacketListener(FileDescriptor socket, EpollLoop loop, Object monitor, Consumer<FileDescriptor> handler) {
        this(socket, loop, monitor, handler, failure -> {});
    }

    /**
     * Starts to accept as the other constructor does, and also reports each attempt that leaves a connection queued.
     */
    public SeqpacketListener(
            FileDescriptor socket,
            EpollLoop loop,
            Object monitor,
            Consumer<FileDescriptor> handler,
            Consumer<DatException> onFailure) {
        this.onFailure = onFailure;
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
        synchronized (monitor) {
            if (socket.number() < 0) {
                return;
            }
            int fd = SeqpacketSocket.accept(socket);
            int errno = fd < 0 ? Errno.last() : 0;
            boolean failed = errno != 0 && errno != Errno.EAGAIN;
            if (failed != paused) {
                // The connection stays queued, so epoll would report it again at once.
                paused = failed;
                loop.select(socket.number(), !failed, false);
                if (failed) {
                    Log.QUIET.warn(
                            Errno.failure(errno, "accept a connection").getMessage() + "; the listener will retry");
                }
            }
            if (failed) {
                loop.retryLater(socket.number());
                onFailure.accept(Errno.failure(errno, "accept a connection"));
            } else if (fd >= 0) {
                handler.accept(new FileDescriptor(fd));
            }
        }
    }
}
