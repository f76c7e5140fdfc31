package org.jdapl.internal.scm;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.os.Rollback;

/** A non-blocking TCP connection with a buffer for the input that has not been consumed yet. */
final class TcpStream {
    /** The buffer is larger than any message. Input that does not fit stays in the kernel. */
    static final int CAPACITY = 256;

    private final SelectorLoop selectorLoop;
    private final SocketChannel socket;
    private final ByteBuffer input = ByteBuffer.allocate(CAPACITY);
    private boolean ended;
    private String error = "";

    /** Takes ownership of a socket, and closes the socket if this constructor throws. */
    TcpStream(SelectorLoop selectorLoop, SocketChannel socket) throws IOException {
        this.selectorLoop = selectorLoop;
        this.socket = socket;
        try (Rollback rollback = new Rollback()) {
            rollback.add(this::close);
            socket.configureBlocking(false);
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
            // A listener may later want the ephemeral port that the kernel picks for this socket.
            socket.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            rollback.commit();
        }
    }

    /** Starts to connect, and continues like {@link #finishConnect}. */
    boolean connect(InetSocketAddress target, Runnable task) throws IOException {
        return socket.connect(target) || finishConnect(task);
    }

    /** Tells whether the socket is connected. If it is not, the task runs once the connect has succeeded or failed. */
    boolean finishConnect(Runnable task) throws IOException {
        if (socket.finishConnect()) {
            return true;
        }
        selectorLoop.await(socket, SelectionKey.OP_CONNECT, task);
        return false;
    }

    InetSocketAddress local() throws IOException {
        return (InetSocketAddress) socket.getLocalAddress();
    }

    InetSocketAddress remote() throws IOException {
        return (InetSocketAddress) socket.getRemoteAddress();
    }

    /** Runs a task once, when there is more to read or the stream has ended. */
    void awaitInput(Runnable task) {
        try {
            selectorLoop.await(socket, SelectionKey.OP_READ, task);
        } catch (IOException e) {
            throw new IllegalStateException("a closed socket has no input", e);
        }
    }

    /** Reads the available input into the buffer. A reset counts as the end of the stream. */
    void fill() {
        try {
            ByteBuffer arrived = selectorLoop.scratch().limit(input.remaining());
            ended = ended || socket.read(arrived) < 0;
            input.put(arrived.flip());
        } catch (IOException e) {
            ended = true;
            error = " (" + Reasons.describe(e) + ")";
        }
    }

    /** Returns the error that has ended the stream, in parentheses after a blank, or nothing after an orderly end. */
    String error() {
        return error;
    }

    boolean hasEnded() {
        return ended;
    }

    /** Returns a copy of the bytes that have not been consumed. */
    byte[] unread() {
        return Arrays.copyOf(input.array(), input.position());
    }

    int available() {
        return input.position();
    }

    void skip(int count) {
        input.flip().position(count).compact();
    }

    /**
     * Writes the bytes with one call, as C requires, and tells whether that worked. Everything that a connection ever
     * sends fits into the send buffer of its socket.
     */
    boolean send(byte[] bytes) {
        try {
            return socket.write(selectorLoop.scratch().put(bytes).flip()) == bytes.length;
        } catch (IOException reset) {
            return false;
        }
    }

    /** Half-closes the socket: the peer reads the end of the stream, and this side can still read. */
    void endOutput() {
        try {
            socket.shutdownOutput();
        } catch (IOException expected) {
            // The peer has reset the connection, which the next read reports.
        }
    }

    void close() {
        selectorLoop.discard(socket);
    }
}
