package org.jdapl.internal.nio.socket;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A {@link NioServerSocketChannel} as a server socket, in the manner of {@link ChannelSocket}. */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // The channel has the locks.
final class ChannelServerSocket extends ServerSocket {
    private final NioServerSocketChannel channel;
    private final ServerSocket tcp;
    private final boolean plain;
    private volatile int timeoutMillis;

    /** The superclass opens no descriptor until one of its own methods needs one. */
    private ChannelServerSocket(NioServerSocketChannel channel, ServerSocket tcp, boolean plain) throws IOException {
        this.channel = channel;
        this.tcp = tcp;
        this.plain = plain;
    }

    static ServerSocket of(NioServerSocketChannel channel, ServerSocket tcp, boolean plain) {
        try {
            return new ChannelServerSocket(channel, tcp, plain);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public @Nullable ServerSocketChannel getChannel() {
        return plain ? null : channel;
    }

    @Override
    public void bind(@Nullable SocketAddress local, int backlog) throws IOException {
        if (plain && isClosed()) {
            throw SocketExceptions.closed();
        }
        tcp.bind(local, backlog);
        channel.bound();
    }

    @Override
    public Socket accept() throws IOException {
        return SocketExceptions.call(plain, () -> {
            SocketChannel accepted = channel.accept(TimeUnit.MILLISECONDS.toNanos(timeoutMillis));
            if (accepted == null) {
                throw new IllegalBlockingModeException();
            }
            return accepted.socket();
        });
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    @Override
    public boolean isClosed() {
        return !channel.isOpen();
    }

    @Override
    public void setSoTimeout(int timeout) throws SocketException {
        tcp.setSoTimeout(timeout);
        timeoutMillis = timeout;
    }

    @Override
    public int getSoTimeout() throws IOException {
        return tcp.getSoTimeout();
    }

    @Override
    public <T> ServerSocket setOption(SocketOption<T> name, T value) throws IOException {
        SocketExceptions.call(plain, () -> channel.setOption(name, value));
        return this;
    }

    @Override
    public <T> T getOption(SocketOption<T> name) throws IOException {
        return SocketExceptions.call(plain, () -> channel.getOption(name));
    }

    @Override
    public void setReceiveBufferSize(int size) throws SocketException {
        tcp.setReceiveBufferSize(size);
    }

    @Override
    public int getReceiveBufferSize() throws SocketException {
        return tcp.getReceiveBufferSize();
    }

    @Override
    public void setReuseAddress(boolean on) throws SocketException {
        tcp.setReuseAddress(on);
    }

    @Override
    public boolean getReuseAddress() throws SocketException {
        return tcp.getReuseAddress();
    }

    @Override
    public @Nullable InetAddress getInetAddress() {
        return tcp.getInetAddress();
    }

    @Override
    public int getLocalPort() {
        return tcp.getLocalPort();
    }

    @Override
    public boolean isBound() {
        return tcp.isBound();
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return tcp.supportedOptions();
    }

    @Override
    public String toString() {
        return tcp.toString();
    }
}
