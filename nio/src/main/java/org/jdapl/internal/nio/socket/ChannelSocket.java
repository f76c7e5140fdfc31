package org.jdapl.internal.nio.socket;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A {@link NioSocketChannel} as a socket. The socket of the JDK's channel keeps the addresses and options. A <em>plain</em> one
 * comes from a factory, hides its channel, and throws what {@link Socket} itself would.
 */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // The channel has the locks.
final class ChannelSocket extends Socket {
    private final NioSocketChannel channel;
    private final Socket tcp;
    private final boolean plain;
    private volatile int timeoutMillis;

    private ChannelSocket(NioSocketChannel channel, Socket tcp, boolean plain) throws SocketException {
        super((SocketImpl) null);
        this.channel = channel;
        this.tcp = tcp;
        this.plain = plain;
    }

    static Socket of(NioSocketChannel channel, Socket tcp, boolean plain) {
        try {
            return new ChannelSocket(channel, tcp, plain);
        } catch (SocketException neverThrown) {
            throw new AssertionError(neverThrown);
        }
    }

    @Override
    public @Nullable SocketChannel getChannel() {
        return plain ? null : channel;
    }

    @Override
    public void bind(@Nullable SocketAddress local) throws IOException {
        (plain ? open() : tcp).bind(local);
    }

    @Override
    public void connect(SocketAddress remote) throws IOException {
        connect(remote, 0);
    }

    @Override
    public void connect(SocketAddress remote, int timeout) throws IOException {
        if (remote == null || timeout < 0) {
            throw new IllegalArgumentException("connect needs an address, and a timeout that is not negative");
        }
        if (plain && remote instanceof InetSocketAddress address) {
            SocksProxies.requireDirect(address);
        }
        if (remote instanceof InetSocketAddress address && address.isUnresolved()) {
            if (open().isConnected()) {
                throw new SocketException("Already connected");
            }
            if (SocketExceptions.CONNECTS_AS_IN_24) {
                close();
            }
            throw new UnknownHostException(address.getHostName());
        }
        SocketExceptions.call(plain, () -> channel.connect(remote, TimeUnit.MILLISECONDS.toNanos(timeout), true));
    }

    @Override
    public InputStream getInputStream() throws IOException {
        requireUsable(isInputShutdown(), "input");
        return new SocketStreams.Input(channel, () -> TimeUnit.MILLISECONDS.toNanos(timeoutMillis), plain);
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        requireUsable(isOutputShutdown(), "output");
        return new SocketStreams.Output(channel, plain);
    }

    @Override
    public void shutdownInput() throws IOException {
        if (plain) {
            requireUsable(isInputShutdown(), "input");
        }
        SocketExceptions.call(plain, channel::shutdownInput);
    }

    @Override
    public void shutdownOutput() throws IOException {
        if (plain) {
            requireUsable(isOutputShutdown(), "output");
        }
        SocketExceptions.call(plain, channel::shutdownOutput);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    @Override
    public boolean isConnected() {
        return plain ? channel.hasConnected() : channel.isConnected();
    }

    @Override
    public boolean isClosed() {
        return !channel.isOpen();
    }

    @Override
    public boolean isInputShutdown() {
        return channel.stream().isInputShut();
    }

    @Override
    public boolean isOutputShutdown() {
        return channel.stream().isOutputShut();
    }

    /** A ring has no urgent data, so the connection stays on TCP if it still can. */
    @Override
    public void sendUrgentData(int data) throws IOException {
        channel.stream().keepOnTcp();
        SocketExceptions.call(plain, () -> {
            tcp.sendUrgentData(data);
            return data;
        });
    }

    @Override
    public void setOOBInline(boolean on) throws SocketException {
        if (on) {
            channel.stream().keepOnTcp();
        }
        open().setOOBInline(on);
    }

    @Override
    public boolean getOOBInline() throws SocketException {
        return open().getOOBInline();
    }

    @Override
    public void setTcpNoDelay(boolean on) throws SocketException {
        try {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, on);
        } catch (IOException e) {
            throw SocketExceptions.ofOption(e);
        }
    }

    @Override
    public boolean getTcpNoDelay() throws SocketException {
        try {
            return channel.getOption(StandardSocketOptions.TCP_NODELAY);
        } catch (IOException e) {
            throw SocketExceptions.ofOption(e);
        }
    }

    @Override
    public void setSoTimeout(int timeout) throws SocketException {
        open().setSoTimeout(timeout);
        timeoutMillis = timeout;
    }

    @Override
    public int getSoTimeout() throws SocketException {
        return open().getSoTimeout();
    }

    @Override
    public void setSoLinger(boolean on, int linger) throws SocketException {
        if (plain && on && linger < 0) {
            throw new IllegalArgumentException("the linger time cannot be negative");
        }
        try {
            channel.setOption(StandardSocketOptions.SO_LINGER, on ? linger : -1);
        } catch (IOException e) {
            throw SocketExceptions.ofOption(e);
        }
    }

    @Override
    public int getSoLinger() throws SocketException {
        open();
        return channel.stream().getLinger();
    }

    @Override
    public <T> Socket setOption(SocketOption<T> name, T value) throws IOException {
        SocketExceptions.call(plain, () -> channel.setOption(name, value));
        return this;
    }

    @Override
    public <T> T getOption(SocketOption<T> name) throws IOException {
        return SocketExceptions.call(plain, () -> channel.getOption(name));
    }

    @Override
    public void setSendBufferSize(int size) throws SocketException {
        open().setSendBufferSize(size);
    }

    @Override
    public int getSendBufferSize() throws SocketException {
        return open().getSendBufferSize();
    }

    @Override
    public void setReceiveBufferSize(int size) throws SocketException {
        open().setReceiveBufferSize(size);
    }

    @Override
    public int getReceiveBufferSize() throws SocketException {
        return open().getReceiveBufferSize();
    }

    @Override
    public void setKeepAlive(boolean on) throws SocketException {
        open().setKeepAlive(on);
    }

    @Override
    public boolean getKeepAlive() throws SocketException {
        return open().getKeepAlive();
    }

    @Override
    public void setTrafficClass(int trafficClass) throws SocketException {
        open().setTrafficClass(trafficClass);
    }

    @Override
    public int getTrafficClass() throws SocketException {
        return open().getTrafficClass();
    }

    @Override
    public void setReuseAddress(boolean on) throws SocketException {
        open().setReuseAddress(on);
    }

    @Override
    public boolean getReuseAddress() throws SocketException {
        return open().getReuseAddress();
    }

    @Override
    public @Nullable InetAddress getInetAddress() {
        return tcp.getInetAddress();
    }

    @Override
    public InetAddress getLocalAddress() {
        return tcp.getLocalAddress();
    }

    @Override
    public int getPort() {
        return tcp.getPort();
    }

    @Override
    public int getLocalPort() {
        return tcp.getLocalPort();
    }

    @Override
    public @Nullable SocketAddress getRemoteSocketAddress() {
        return tcp.getRemoteSocketAddress();
    }

    @Override
    public @Nullable SocketAddress getLocalSocketAddress() {
        return plain && isClosed() && isBound() ? new InetSocketAddress(getLocalPort()) : tcp.getLocalSocketAddress();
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
        return isConnected()
                ? "Socket[addr=" + getInetAddress() + ",port=" + getPort() + ",localport=" + getLocalPort() + "]"
                : "Socket[unconnected]";
    }

    /** The JDK's channel may close later than this one. */
    private Socket open() throws SocketException {
        if (isClosed()) {
            throw SocketExceptions.closed();
        }
        return tcp;
    }

    private void requireUsable(boolean shut, String direction) throws SocketException {
        open();
        if (!isConnected()) {
            throw new SocketException("Socket is not connected");
        }
        if (shut) {
            throw new SocketException("Socket " + direction + " is shutdown");
        }
    }
}
