package org.jdapl.tools.dtest;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tools.pair.DataPattern;

/**
 * The contents of a buffer at some point of C's protocol: a text, then one byte repeated. A buffer that is shorter than
 * the text holds the start of the text.
 */
final class BufferPattern {
    static final BufferPattern UNTOUCHED_TARGET = new BufferPattern("blah, blah, blah\n\0", 'a');
    static final BufferPattern UNTOUCHED_SOURCE = new BufferPattern("", 'b');

    private static final int CHUNK_BYTES = 16 << 10;

    private final String text;
    private final byte filler;

    private BufferPattern(String text, int filler) {
        this.text = text;
        this.filler = (byte) filler;
    }

    /** Returns a pattern that consists of one repeated byte. */
    static BufferPattern of(byte filler) {
        return new BufferPattern("", filler);
    }

    static BufferPattern write(Role writer) {
        return UNTOUCHED_SOURCE.withText(writeText(writer));
    }

    /** Returns the contents of a write of {@code -w}, except for the last byte. */
    static BufferPattern countedWrite(Role writer, int count) {
        return UNTOUCHED_SOURCE.withText(writeText(writer) + "rdma writes completed == " + count);
    }

    /** Returns the contents of a side's target after the peer's writes. */
    static BufferPattern afterWrites(Role owner, DtestOptions options) {
        return owner.peer().writes(options) ? write(owner.peer()) : UNTOUCHED_TARGET;
    }

    /** Returns the contents that a side provides for its peer's RDMA reads. */
    static BufferPattern readSource(Role owner, DtestOptions options) {
        return afterWrites(owner, options).withText(owner.label + " RDMA read data...");
    }

    void writeTo(LocalMemoryRegion buffer) {
        buffer.fill(0, buffer.length(), filler);
        writeTextTo(buffer);
    }

    void writeTextTo(LocalMemoryRegion buffer) {
        buffer.put(0, text.getBytes(StandardCharsets.US_ASCII), 0, (int) Math.min(text.length(), buffer.length()));
    }

    /** Fails unless a buffer starts with this many bytes of the pattern. */
    void check(String what, LocalMemoryRegion buffer, int length) {
        for (int i = 0; i < Math.min(text.length(), length); i++) {
            DataPattern.requireByte(what, byteAt(i), buffer, i);
        }
        checkPastText(what, buffer, length);
    }

    /** Tells whether both the text and the last byte have arrived in a buffer that the peer is writing. */
    boolean hasArrived(LocalMemoryRegion buffer, int length) {
        boolean arrived = buffer.getByteAcquire(length - 1) == byteAt(length - 1);
        for (int i = 0; i < Math.min(text.length(), length); i++) {
            arrived &= buffer.getByte(i) == byteAt(i);
        }
        return arrived;
    }

    void checkPastText(String what, LocalMemoryRegion buffer, int length) {
        int checked = Math.min(text.length(), length);
        byte[] chunk = new byte[Math.min(CHUNK_BYTES, length - checked)];
        Arrays.fill(chunk, filler);
        while (checked < length) {
            int count = Math.min(chunk.length, length - checked);
            DataPattern.requireEqual(what, ByteBuffer.wrap(chunk, 0, count), buffer.view(checked, count), checked);
            checked += count;
        }
    }

    /**
     * Tells whether a buffer was read before this pattern's text had wholly replaced the text of an earlier pattern.
     */
    boolean isStillReplacing(BufferPattern earlier, LocalMemoryRegion buffer) {
        boolean stale = false;
        for (int i = 0; i < Math.min(text.length(), buffer.length()); i++) {
            byte found = buffer.getByte(i);
            if (found != byteAt(i)) {
                if (found != earlier.byteAt(i)) {
                    return false;
                }
                stale = true;
            }
        }
        return stale;
    }

    /** Returns this pattern with a C string copied over its start. */
    private BufferPattern withText(String string) {
        return new BufferPattern(string + '\0' + text.substring(Math.min(string.length() + 1, text.length())), filler);
    }

    private byte byteAt(int offset) {
        return offset < text.length() ? (byte) text.charAt(offset) : filler;
    }

    private static String writeText(Role writer) {
        return writer.label + " RDMA write data...";
    }
}
