package org.jdapl.tests.nio.difference;

import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.net.Socket;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Random;

/**
 * One end of a script's connection, and what has been done to it. That says which outcomes to wait for. What they are
 * is left to the comparison.
 */
final class ScriptEnd {
    /** So many bytes in so many writes fit into any buffer, and leave the channel writable. */
    static final int FEW_BYTES = 1000;

    private static final int FEW_WRITES = 6;
    private static final int SEND_BUFFER = 64 << 10;
    private static final int FLOOD_WRITE = 20_000;

    private final String name;
    private final SocketChannel channel;
    private ScriptEnd peer;
    private long sent;
    private long received;
    private int unreadWrites;

    /** Whether this end has written all that it could. The amount depends on the provider, so no choice may use it. */
    private boolean flooded;

    private boolean inputShut;
    private boolean outputShut;
    private Reset reset = Reset.NONE;

    /** Which call has first met the peer's reset. */
    enum Reset {
        NONE,
        UNSEEN,
        MET_BY_READ,
        MET_BY_WRITE
    }

    ScriptEnd(String name, SocketChannel channel) throws IOException {
        this.name = name;
        this.channel = channel.setOption(TCP_NODELAY, true).setOption(SO_SNDBUF, SEND_BUFFER);
    }

    void join(ScriptEnd other) {
        peer = other;
        other.peer = this;
    }

    SocketChannel channel() {
        return channel;
    }

    ScriptEnd peer() {
        return peer;
    }

    long received() {
        return received;
    }

    /** Returns how many bytes the peer has written and this end has not read. */
    long unread() {
        return peer.sent - received;
    }

    boolean isFlooded() {
        return flooded;
    }

    boolean canRead() {
        return channel.isOpen() && !inputShut;
    }

    boolean canWrite() {
        return channel.isOpen() && !outputShut;
    }

    /** Returns how much this end can surely write while the peer does not read. */
    int room() {
        return flooded || unreadWrites >= FEW_WRITES ? 0 : FEW_BYTES - (int) peer.unread();
    }

    /** Returns the operations that must become ready. */
    int dueOps() {
        return (unread() > 0 || inputShut || !peer.canWrite() ? OP_READ : 0) | (flooded ? 0 : OP_WRITE);
    }

    /** Returns the operations whose readiness is certain. TCP may find more room some time after it took nothing. */
    int certainOps() {
        return flooded ? OP_READ : OP_READ | OP_WRITE;
    }

    /** Writes all of so many bytes. A blocking channel must take them in one call. */
    String send(Random random, int length) throws IOException {
        Shape source = Shape.source(random, Io.contents(offset() + sent, length));
        int calls = 0;
        try (Readiness writable = new Readiness(channel, OP_WRITE)) {
            while (source.done() < length) {
                calls++;
                if (source.write(channel) == 0) {
                    writable.await();
                }
            }
        }
        sent += length;
        unreadWrites++;
        return channel.isBlocking() ? "sent in " + calls + " calls" : "sent";
    }

    String flood(Random random) throws IOException {
        long start = sent;
        try (Readiness writable = new Readiness(channel, OP_WRITE)) {
            writable.await();
        }
        for (long count = 1; count > 0; sent += count) {
            count = Shape.source(random, Io.contents(offset() + sent, FLOOD_WRITE))
                    .write(channel);
            assertTrue(sent - start < Io.TOO_MUCH, "nothing holds the writer up");
        }
        flooded = true;
        return sent > start ? "full" : "took nothing, though it was writable";
    }

    /** Reads and checks so many bytes, into buffers that have some room to spare. */
    String receive(Random random, int length, int spare) throws IOException {
        Shape target = Shape.target(random, length + spare);
        try (Readiness readable = new Readiness(channel, OP_READ)) {
            for (boolean ready = channel.isBlocking(); target.done() < length; ) {
                long count = target.read(channel);
                if (count < 0 || (count == 0 && ready)) {
                    return "a read gave " + count + " with bytes to come";
                }
                if (count == 0) {
                    readable.await();
                }
                ready = count == 0 || channel.isBlocking();
            }
        }
        int wrong = Arrays.mismatch(target.received(), Io.contents(peer.offset() + received, length));
        assertEquals(wrong, -1, "the first wrong byte of " + length + " at offset " + received);
        received += length;
        return "received";
    }

    /** Reads all that the peer has written. */
    String drain(Random random) throws IOException {
        String outcome = receive(random, (int) unread(), random.nextInt(100));
        peer.flooded = false;
        peer.unreadWrites = 0;
        return outcome;
    }

    /** Waits until a close cannot overtake what the peer has written. */
    void awaitArrival() throws Exception {
        if (canRead()) {
            Io.awaitArrival(channel.socket(), peer.flooded ? 1 : unread());
        }
    }

    void shutdownInput() throws IOException {
        channel.shutdownInput();
        inputShut = true;
    }

    void shutdownOutput() throws IOException {
        channel.shutdownOutput();
        outputShut = true;
    }

    /** A close resets unless an end of stream has gone first, as it does for a registered channel with unread data. */
    void close(boolean abort) throws IOException {
        boolean endsFirst = channel.isRegistered() && !channel.isBlocking();
        if (canWrite() && (abort || (unread() > 0 && !endsFirst))) {
            peer.reset = Reset.UNSEEN;
        }
        if (abort) {
            channel.setOption(SO_LINGER, 0);
        }
        channel.close();
    }

    Reset reset() {
        return reset;
    }

    void meetReset(Reset how) {
        if (reset == Reset.UNSEEN) {
            reset = how;
        }
    }

    /** Returns what the channel says of itself. */
    String state() {
        Socket socket = channel.socket();
        return (channel.isOpen() ? "open" : "closed")
                + (channel.isBlocking() ? " blocking" : "")
                + (channel.isRegistered() ? " registered" : "")
                + (channel.isConnected() ? " connected" : "")
                + (socket.isInputShutdown() ? " input-shut" : "")
                + (socket.isOutputShutdown() ? " output-shut" : "");
    }

    @Override
    public String toString() {
        return name;
    }

    /** The two directions carry different bytes. */
    private long offset() {
        return name.hashCode();
    }

    /** Sleeps until a non-blocking channel is ready, in a selector that the script does not see. */
    private static final class Readiness implements AutoCloseable {
        private final SocketChannel channel;
        private final int op;
        private Selector selector;

        Readiness(SocketChannel channel, int op) {
            this.channel = channel;
            this.op = op;
        }

        void await() throws IOException {
            if (selector == null) {
                selector = channel.provider().openSelector();
                channel.register(selector, op);
            }
            Io.select(selector);
        }

        @Override
        public void close() throws IOException {
            if (selector != null) {
                selector.close();
            }
        }
    }
}
