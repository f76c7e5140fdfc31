package org.jdapl.internal.nio.socket;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jdapl.internal.nio.select.WrappingChannel;
import org.jdapl.internal.nio.stream.MovableStream;
import org.jspecify.annotations.Nullable;

/** A TCP listener that also takes the offers to move its connections. */
final class NioServerSocketChannel extends ServerSocketChannel implements WrappingChannel {
    private final SocketContext context;
    private final ServerSocketChannel tcp;
    private final ReentrantLock acceptLock = new ReentrantLock();
    private final BlockingCall accepting;
    private final AtomicReference<@Nullable Runnable> stopOffers = new AtomicReference<>();
    private final AtomicReference<@Nullable ServerSocket> socket = new AtomicReference<>();

    NioServerSocketChannel(SocketContext context, ServerSocketChannel tcp) throws IOException {
        super(context.provider());
        this.context = context;
        this.tcp = tcp;
        accepting = new BlockingCall(context, this, null, () -> false);
        tcp.configureBlocking(false);
    }

    @Override
    public SelectableChannel wrapped() {
        return tcp;
    }

    @Override
    public @Nullable MovableStream stream() {
        return null;
    }

    @Override
    public ServerSocket socket() {
        if (socket.get() == null) {
            socket.compareAndSet(null, ChannelServerSocket.of(this, tcp.socket(), context.plain()));
        }
        return Objects.requireNonNull(socket.get());
    }

    @Override
    public ServerSocketChannel bind(@Nullable SocketAddress local, int backlog) throws IOException {
        tcp.bind(local, backlog);
        bound();
        return this;
    }

    @Override
    public @Nullable SocketAddress getLocalAddress() throws IOException {
        return tcp.getLocalAddress();
    }

    @Override
    public <T> ServerSocketChannel setOption(SocketOption<T> name, T value) throws IOException {
        tcp.setOption(name, value);
        return this;
    }

    @Override
    public <T> T getOption(SocketOption<T> name) throws IOException {
        return tcp.getOption(name);
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return tcp.supportedOptions();
    }

    @Override
    public @Nullable SocketChannel accept() throws IOException {
        return accept(BlockingCall.UNTIMED);
    }

    @Override
    public String toString() {
        return tcp.toString();
    }

    @Override
    protected void implConfigureBlocking(boolean block) throws IOException {
        acceptLock.lock();
        try {
            accepting.release();
        } finally {
            acceptLock.unlock();
        }
    }

    @Override
    protected void implCloseSelectableChannel() throws IOException {
        try (tcp) {
            accepting.release();
        } finally {
            stopOffers();
        }
    }

    /** Must follow the bind of the JDK's channel. */
    void bound() throws IOException {
        if (tcp.getLocalAddress() instanceof InetSocketAddress address) {
            stopOffers.set(context.mover().listening(address));
            if (!isOpen()) {
                stopOffers();
            }
        }
    }

    @Nullable
    SocketChannel accept(long timeoutNanos) throws IOException {
        long start = timeoutNanos == BlockingCall.UNTIMED ? 0 : System.nanoTime();
        acceptLock.lock();
        try {
            if (!isOpen()) {
                throw new ClosedChannelException();
            }
            boolean waits = isBlocking();
            if (waits) {
                // The time behind other threads counts.
                accepting.begin(
                        timeoutNanos == BlockingCall.UNTIMED
                                ? timeoutNanos
                                : Math.max(1, timeoutNanos - (System.nanoTime() - start)));
            } else if (timeoutNanos != BlockingCall.UNTIMED) {
                throw new IllegalBlockingModeException();
            }
            SocketChannel accepted = tcp.accept();
            while (accepted == null && waits) {
                accepting.await(SelectionKey.OP_ACCEPT, "Accept");
                accepted = tcp.accept();
            }
            return accepted == null ? null : new NioSocketChannel(context, accepted);
        } finally {
            acceptLock.unlock();
        }
    }

    private void stopOffers() {
        Runnable stop = stopOffers.getAndSet(null);
        if (stop != null) {
            stop.run();
        }
    }
}
