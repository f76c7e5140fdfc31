package org.jdapl.internal.nio.socket;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jdapl.internal.nio.move.ConnectionEnd;
import org.jdapl.internal.nio.select.WrappingChannel;
import org.jdapl.internal.nio.stream.CloseStyle;
import org.jdapl.internal.nio.stream.MovableStream;
import org.jspecify.annotations.Nullable;

/** A socket channel whose connection may move. Its addresses, options and connect are those of the JDK's channel inside it. */
final class NioSocketChannel extends SocketChannel implements WrappingChannel {
    private final SocketContext context;
    private final SocketChannel tcp;
    private final MovableStream stream;
    private final ReentrantLock readLock = new ReentrantLock();
    private final ReentrantLock writeLock = new ReentrantLock();
    private final AtomicReference<@Nullable BlockingIo> blocking = new AtomicReference<>();
    private final AtomicReference<@Nullable ConnectionEnd> end = new AtomicReference<>();
    private final AtomicReference<@Nullable Socket> socket = new AtomicReference<>();
    private volatile boolean connected;

    /** Takes over a channel of the JDK, and closes it after a failure. */
    NioSocketChannel(SocketContext context, SocketChannel tcp) throws IOException {
        super(context.provider());
        this.context = context;
        this.tcp = tcp;
        stream = new MovableStream(tcp);
        try {
            tcp.configureBlocking(false);
            if (tcp.isConnected()) {
                established(true);
            }
        } catch (IOException | RuntimeException e) {
            tcp.close();
            throw e;
        }
    }

    @Override
    public SelectableChannel wrapped() {
        return tcp;
    }

    @Override
    public MovableStream stream() {
        return stream;
    }

    @Override
    public Socket socket() {
        if (socket.get() == null) {
            socket.compareAndSet(null, ChannelSocket.of(this, tcp.socket(), context.plain()));
        }
        return Objects.requireNonNull(socket.get());
    }

    @Override
    public SocketChannel bind(@Nullable SocketAddress local) throws IOException {
        openTcp().bind(local);
        return this;
    }

    @Override
    public @Nullable SocketAddress getLocalAddress() throws IOException {
        return openTcp().getLocalAddress();
    }

    @Override
    public @Nullable SocketAddress getRemoteAddress() throws IOException {
        return openTcp().getRemoteAddress();
    }

    @Override
    public <T> SocketChannel setOption(SocketOption<T> name, T value) throws IOException {
        if (StandardSocketOptions.TCP_NODELAY.equals(name) && value instanceof Boolean on && isOpen()) {
            stream.setNoDelay(on);
        } else if (StandardSocketOptions.SO_LINGER.equals(name) && value instanceof Integer seconds && isOpen()) {
            stream.setLinger(seconds);
        } else {
            tcp.setOption(name, value);
            requireOpen();
        }
        return this;
    }

    @Override
    public <T> T getOption(SocketOption<T> name) throws IOException {
        T value;
        if (StandardSocketOptions.TCP_NODELAY.equals(name)) {
            value = name.type().cast(stream.getNoDelay());
        } else if (StandardSocketOptions.SO_LINGER.equals(name)) {
            value = name.type().cast(stream.getLinger());
        } else {
            value = tcp.getOption(name);
        }
        requireOpen();
        return value;
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return tcp.supportedOptions();
    }

    @Override
    public boolean isConnected() {
        return connected && isOpen();
    }

    @Override
    public boolean isConnectionPending() {
        return tcp.isConnectionPending();
    }

    @Override
    public boolean connect(SocketAddress remote) throws IOException {
        return connect(Objects.requireNonNull(remote), BlockingCall.UNTIMED, false);
    }

    @Override
    public boolean finishConnect() throws IOException {
        return connect(null, BlockingCall.UNTIMED, false);
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        return read(target, BlockingCall.UNTIMED, false);
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, targets.length);
        lock(readLock);
        try {
            requireConnected();
            return isBlocking() ? blocking().read(targets, offset, length) : stream.read(targets, offset, length);
        } finally {
            unlock(readLock);
        }
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        Objects.requireNonNull(source);
        lock(writeLock);
        try {
            requireConnected();
            return isBlocking() ? blocking().write(source) : stream.write(source);
        } finally {
            unlock(writeLock);
        }
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, sources.length);
        lock(writeLock);
        try {
            requireConnected();
            return isBlocking() ? blocking().write(sources, offset, length) : stream.write(sources, offset, length);
        } finally {
            unlock(writeLock);
        }
    }

    @Override
    public SocketChannel shutdownInput() throws IOException {
        requireConnected();
        stream.shutdownInput();
        BlockingIo calls = blocking.get();
        if (calls != null) {
            calls.reading.wakeUp();
        }
        return this;
    }

    @Override
    public SocketChannel shutdownOutput() throws IOException {
        requireConnected();
        stream.shutdownOutput();
        BlockingIo calls = blocking.get();
        if (calls != null) {
            calls.writing.wakeUp();
        }
        return this;
    }

    @Override
    public String toString() {
        return isOpen() ? tcp.toString() : SocketChannel.class.getName() + "[closed]";
    }

    @Override
    protected void implConfigureBlocking(boolean block) throws IOException {
        lockBoth();
        try {
            releaseBlocking();
        } finally {
            unlockBoth();
        }
    }

    @Override
    protected void implCloseSelectableChannel() throws IOException {
        try {
            releaseBlocking();
            // The JDK's channel does not block, so with a key it would end in good order where a blocking one resets.
            if (isBlocking() && isRegistered() && end.get() != null && stream.available() > 0) {
                stream.setLinger(0);
            }
        } finally {
            try {
                stream.close(closeStyle());
            } finally {
                closeEnd();
            }
        }
    }

    /** @param forSocket whether the call is the socket's, which refuses a channel that does not block */
    int read(ByteBuffer target, long timeoutNanos, boolean forSocket) throws IOException {
        Objects.requireNonNull(target);
        lock(readLock);
        try {
            requireConnected();
            return blocks(forSocket) ? blocking().read(target, timeoutNanos) : stream.read(target);
        } finally {
            unlock(readLock);
        }
    }

    /** Writes for the socket, and throws unless all bytes have been taken. */
    void writeFully(ByteBuffer source) throws IOException {
        lock(writeLock);
        try {
            requireConnected();
            blocks(true);
            while (source.hasRemaining()) {
                if (!isOpen()) {
                    throw new AsynchronousCloseException();
                }
                blocking().write(source);
            }
        } finally {
            unlock(writeLock);
        }
    }

    boolean hasConnected() {
        return connected;
    }

    int available() throws IOException {
        requireConnected();
        return stream.available();
    }

    /** Begins to connect if there is an address, and otherwise goes on. */
    boolean connect(@Nullable SocketAddress remote, long timeoutNanos, boolean forSocket) throws IOException {
        lockBoth();
        try {
            boolean waits = blocks(forSocket);
            if (remote == null && isConnected()) {
                return true;
            }
            if (waits && isOpen()) {
                blocking().reading.begin(timeoutNanos);
            }
            boolean done =
                    remote == null ? openTcp().finishConnect() : openTcp().connect(remote);
            while (waits && !done) {
                done = tcp.finishConnect();
                if (!done) {
                    blocking().reading.await(SelectionKey.OP_CONNECT, "Connect");
                }
            }
            if (done) {
                established(false);
            }
            return done;
        } catch (IOException e) {
            close();
            throw e;
        } finally {
            unlockBoth();
        }
    }

    private void established(boolean accepted) throws IOException {
        if (tcp.getLocalAddress() instanceof InetSocketAddress own
                && tcp.getRemoteAddress() instanceof InetSocketAddress peer) {
            end.set(
                    accepted
                            ? context.mover().accepted(stream, own, peer)
                            : context.mover().connected(stream, own, peer));
            if (!isOpen()) {
                closeEnd();
            }
        }
        connected = true;
        stream.connected();
    }

    /** Most channels never block, and a short connection would feel the cost of these objects. */
    private BlockingIo blocking() {
        if (blocking.get() == null) {
            blocking.compareAndSet(null, new BlockingIo(context, this));
        }
        return Objects.requireNonNull(blocking.get());
    }

    private void releaseBlocking() throws IOException {
        BlockingIo calls = blocking.get();
        if (calls != null) {
            calls.release();
        }
    }

    private CloseStyle closeStyle() {
        if (context.plain()) {
            return CloseStyle.SOCKET;
        }
        return !isBlocking() && isRegistered() ? CloseStyle.REGISTERED : CloseStyle.CHANNEL;
    }

    private void closeEnd() {
        ConnectionEnd counted = end.getAndSet(null);
        if (counted != null) {
            counted.close();
        }
    }

    private boolean blocks(boolean required) {
        boolean blocks = isBlocking();
        if (required && !blocks) {
            throw new IllegalBlockingModeException();
        }
        return blocks;
    }

    /** The JDK's channel may close later than this one. */
    private SocketChannel openTcp() throws ClosedChannelException {
        requireOpen();
        return tcp;
    }

    private void requireOpen() throws ClosedChannelException {
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
    }

    private void requireConnected() throws ClosedChannelException {
        requireOpen();
        if (!connected) {
            throw new NotYetConnectedException();
        }
    }

    private void lock(ReentrantLock direction) {
        if (!direction.tryLock()) {
            blocking().blockingLock.lock(direction);
        }
    }

    private void unlock(ReentrantLock direction) {
        direction.unlock();
        BlockingIo calls = blocking.get();
        if (calls != null) {
            calls.blockingLock.unlocked();
        }
    }

    private void lockBoth() {
        lock(readLock);
        lock(writeLock);
    }

    private void unlockBoth() {
        unlock(writeLock);
        unlock(readLock);
    }
}
