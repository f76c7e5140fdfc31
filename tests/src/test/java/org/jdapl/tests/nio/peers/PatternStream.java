package org.jdapl.tests.nio.peers;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** One end of a connection whose bytes depend on their position, so that the reader finds any loss or repeat. */
final class PatternStream {
    private static final int CHUNK = 50_000;

    private final SocketChannel channel;
    private long sent;
    private long received;

    PatternStream(SocketChannel channel) {
        this.channel = channel;
    }

    static ByteBuffer pattern(long position, int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) (((position + i + 1) * 0x9e3779b97f4a7c15L) >>> 56);
        }
        return ByteBuffer.wrap(bytes);
    }

    SocketChannel channel() {
        return channel;
    }

    void send(long length) throws IOException {
        for (long left = length; left > 0; ) {
            left -= write((int) Math.min(left, CHUNK));
        }
    }

    /** Makes one write, and returns what it took. */
    int write(int length) throws IOException {
        int taken = channel.write(pattern(sent, length));
        sent += taken;
        return taken;
    }

    void expect(long length) throws IOException {
        for (long left = length; left > 0; ) {
            int read = read((int) Math.min(left, CHUNK));
            assertTrue(read > 0, "the stream has ended " + left + " bytes early");
            left -= read;
        }
    }

    void expectEnd() throws IOException {
        assertEquals(read(1), -1, "the result of a read at the end");
    }

    /** Expects what a read throws after a reset. It must not find the channel closed, which only its owner may do. */
    void expectReset() {
        expectThrows(SocketException.class, () -> read(1));
    }

    /** Makes one read, and returns its result. */
    int read(int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        int read = channel.read(bytes);
        int count = bytes.flip().remaining();
        assertEquals(bytes.mismatch(pattern(received, count)), -1, "the first wrong byte after " + received);
        received += count;
        return read;
    }
}
