package org.jdapl.tests.nio.difference;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The buffers of one read or write: of a random kind, and with bytes around them that the call must not touch. */
final class Shape {
    private static final int MARGIN = 3;

    private final List<ByteBuffer> backing = new ArrayList<>();
    private final ByteBuffer[] buffers;
    private final boolean vectored;
    private final int length;

    private Shape(Random random, byte[] contents, boolean source) {
        length = contents.length;
        vectored = random.nextInt(3) == 0;
        int count = vectored ? 1 + random.nextInt(random.nextInt(8) == 0 ? 40 : 4) : 1;
        // The first and the last lie outside the range that the call is given.
        buffers = new ByteBuffer[count + 2];
        buffers[0] = ByteBuffer.allocate(1);
        buffers[count + 1] = ByteBuffer.allocate(1);
        int done = 0;
        for (int i = 1; i <= count; i++) {
            int part = i == count ? length - done : random.nextInt(4) == 0 ? 0 : random.nextInt(length - done + 1);
            int capacity = part + 2 * MARGIN;
            ByteBuffer whole = random.nextBoolean()
                    ? ByteBuffer.allocateDirect(capacity)
                    : ByteBuffer.allocate(capacity + 1).slice(1, capacity);
            backing.add(whole.put(MARGIN, contents, done, part));
            buffers[i] = source && random.nextInt(4) == 0 ? whole.asReadOnlyBuffer() : whole.duplicate();
            buffers[i].position(MARGIN).limit(MARGIN + part);
            done += part;
        }
    }

    static Shape source(Random random, byte[] contents) {
        return new Shape(random, contents, true);
    }

    static Shape target(Random random, int length) {
        return new Shape(random, new byte[length], false);
    }

    /** Makes one call, and checks its result against the positions. */
    long write(SocketChannel channel) throws IOException {
        int before = done();
        return checked(before, vectored ? channel.write(buffers, 1, backing.size()) : channel.write(buffers[1]));
    }

    /** Makes one call, and checks its result against the positions. */
    long read(SocketChannel channel) throws IOException {
        int before = done();
        return checked(before, vectored ? channel.read(buffers, 1, backing.size()) : channel.read(buffers[1]));
    }

    /** Returns how many bytes have been read or written. */
    int done() {
        return length
                - Stream.of(buffers)
                        .skip(1)
                        .limit(backing.size())
                        .mapToInt(ByteBuffer::remaining)
                        .sum();
    }

    /** Returns the bytes that have been read, and checks that no others have changed. */
    byte[] received() {
        ByteBuffer all = ByteBuffer.allocate(done());
        for (int i = 0; i < backing.size(); i++) {
            ByteBuffer whole = backing.get(i);
            int end = buffers[i + 1].position();
            all.put(whole.slice(MARGIN, end - MARGIN));
            assertTrue(isBlank(whole, 0, MARGIN) && isBlank(whole, end, whole.capacity()), "stray bytes in a buffer");
        }
        return all.array();
    }

    private static boolean isBlank(ByteBuffer buffer, int from, int to) {
        return buffer.slice(from, to - from).equals(ByteBuffer.allocate(to - from));
    }

    private long checked(int before, long result) {
        assertEquals(done() - before, Math.max(result, 0), "how far the positions moved");
        assertEquals(buffers[0].position() + buffers[buffers.length - 1].position(), 0, "bytes outside the range");
        return result;
    }
}
