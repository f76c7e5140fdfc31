package org.jdapl.internal.scm;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import org.jdapl.internal.common.os.Rollback;

/** One TCP connection that never blocks, and the bytes that have come from it but are not yet used. */
final class TcpStream {
    /** More than any message. What does not fit stays with the kernel. */
    private static final int CAPACITY = 256;

    private final SelectorLoop watcher;
    private final SocketChannel socket;
    private final ByteBuffer input = ByteBuffer.allocate(CAPACITY);
    private boolean ended;

    /** Takes over a socket, which it closes if it throws. */
    TcpStream(SelectorLoop watcher, SocketChannel socket) throws IOException {
        this.watcher = watcher;
        this.socket = socket;
        try (Rollback rollback = new Rollback()) {
            rollback.add(this::close);
            socket.configureBlocking(false);
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
            // The port that the kernel picks for a caller may be one on which somebody wants to listen later.
            socket.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            rollback.commit();
        }
    }

    /** Starts to connect. The task runs when {@link #finishConnect} has news, unless this returns true. */
    boolean connect(InetSocketAddress target, Runnable task) throws IOException {
        return socket.connect(target) || finishConnect(task);
    }

    /** Tells whether it is connected. If not, the task runs when there is news. */
    boolean finishConnect(Runnable task) throws IOException {
        if (socket.finishConnect()) {
            return true;
        }
        watcher.await(socket, SelectionKey.OP_CONNECT, task);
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
            watcher.await(socket, SelectionKey.OP_READ, task);
        } catch (IOException e) {
            throw new IllegalStateException("a closed socket has no input", e);
        }
    }

    /** Reads what has come. A reset is an end like any other. */
    void fill() {
        try {
            ended = ended || socket.read(input) < 0;
        } catch (IOException reset) {
            ended = true;
        }
    }

    boolean hasEnded() {
        return ended;
    }

    /** Returns a copy of the bytes that are not yet used. */
    byte[] unread() {
        return Arrays.copyOf(input.array(), input.position());
    }

    int available() {
        return input.position();
    }

    void skip(int count) {
        input.flip().position(count).compact();
    }

    /** Writes with one call, as C needs, and tells whether that worked. All that is ever sent fits a socket's buffer. */
    boolean send(byte[] bytes) {
        try {
            return socket.write(ByteBuffer.wrap(bytes)) == bytes.length;
        } catch (IOException reset) {
            return false;
        }
    }

    /** Lets the peer read the end of the stream, while this side can still read. */
    void endOutput() {
        try {
            socket.shutdownOutput();
        } catch (IOException expected) {
            // The peer has reset the connection, which the next read reports.
        }
    }

    void close() {
        watcher.discard(socket);
    }
}
