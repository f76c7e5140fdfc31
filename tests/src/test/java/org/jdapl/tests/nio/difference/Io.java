package org.jdapl.tests.nio.difference;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.Selector;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jdapl.tests.support.Contents;

/** Reads and writes that wait for their outcome in either mode, so that neither buffer sizes nor delays show. */
final class Io {
    /** More than TCP's buffers or a ring can hold. */
    static final int TOO_MUCH = 16 << 20;

    private static final int CHUNK = 64_000;
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(TOO_MUCH);

    private Io() {}

    static ByteBuffer text(String text) {
        return ByteBuffer.wrap(text.getBytes(US_ASCII));
    }

    /** Returns what has been read into a buffer. */
    static String textOf(ByteBuffer buffer) {
        return US_ASCII.decode(buffer.duplicate().flip()).toString();
    }

    static ByteBuffer room() {
        return ByteBuffer.allocate(100);
    }

    static ByteBuffer tooMuch() {
        return ZEROS.duplicate();
    }

    /** Returns a part of the endless stream of {@link Contents}. */
    static byte[] contents(long position, int length) {
        ByteBuffer all = ByteBuffer.allocate(length);
        while (all.hasRemaining()) {
            all.put(Contents.bytes(Math.min(CHUNK, all.remaining()), position + all.position()));
        }
        return all.array();
    }

    static void write(WritableByteChannel channel, String text) throws Exception {
        ByteBuffer source = text(text);
        await("all is written", () -> channel.write(source) >= 0 && !source.hasRemaining());
    }

    /** Reads so many bytes, or fewer if the stream ends. */
    @CanIgnoreReturnValue
    static String read(ReadableByteChannel channel, int length) throws Exception {
        ByteBuffer target = ByteBuffer.allocate(length);
        await(length + " bytes are read", () -> channel.read(target) < 0 || !target.hasRemaining());
        return textOf(target);
    }

    /** Returns the first result of a read that is not 0. */
    static int readSome(ReadableByteChannel channel) throws Exception {
        AtomicInteger count = new AtomicInteger();
        await("a read gives something", () -> count.addAndGet(channel.read(room())) != 0);
        return count.get();
    }

    static void skip(ReadableByteChannel channel, long length) throws Exception {
        ByteBuffer target = ByteBuffer.allocate(CHUNK);
        AtomicLong left = new AtomicLong(length);
        await(length + " bytes are read", () -> {
            int count;
            do {
                count = channel.read(target.clear().limit((int) Math.min(CHUNK, left.get())));
                assertTrue(count >= 0, "the stream ended early");
            } while (left.addAndGet(-count) > 0 && count > 0);
            return left.get() == 0;
        });
    }

    /** Writes to a non-blocking channel until it takes nothing, and returns how much it took. */
    @CanIgnoreReturnValue
    static long fill(WritableByteChannel channel) throws IOException {
        long total = 0;
        for (int count; (count = channel.write(tooMuch().limit(CHUNK))) > 0; ) {
            total += count;
            assertTrue(total < TOO_MUCH, "nothing holds the writer up");
        }
        return total;
    }

    /** The first writes after the peer's close may succeed. This never returns. */
    static void writeUntilItFails(WritableByteChannel channel) throws Exception {
        await("a write fails", () -> channel.write(text("x")) < 0);
    }

    /** Waits until so many bytes can be read, and reads none. */
    static void awaitArrival(Socket socket, long length) throws Exception {
        await(length + " bytes have arrived", () -> socket.getInputStream().available() >= length);
    }

    /** Sleeps until a key is ready, with an empty selected-key set to start from. */
    @CanIgnoreReturnValue
    static int select(Selector selector) throws IOException {
        selector.selectedKeys().clear();
        int count = selector.select(TIMEOUT.toMillis());
        assertNotEquals(count, 0, "the keys that select found");
        return count;
    }

    static int selectNow(Selector selector) throws IOException {
        selector.selectedKeys().clear();
        return selector.selectNow();
    }

    /** Polls a condition until it holds or throws. */
    static void await(String what, Callable<Boolean> condition) throws Exception {
        AtomicReference<Exception> thrown = new AtomicReference<>();
        until(what, () -> {
            try {
                return condition.call();
            } catch (Exception e) {
                thrown.set(e);
                return true;
            }
        });
        if (thrown.get() != null) {
            throw thrown.get();
        }
    }
}
