package org.jdapl.internal.channel.ring;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jdapl.internal.common.buffer.RawMemory;

/** The copies into and out of a ring that are faster than the JVM's own routine, which takes long to enter. */
public final class PayloadCopy {
    private static final int WAYS = 4;
    private static final int STEP = 256;

    /** From this length, the parts of an interleaved copy lie in different pages. */
    static final int INTERLEAVED_FROM = WAYS * 4096;

    private PayloadCopy() {}

    /** Copies between buffers that do not overlap, as {@link ByteBuffer#put(int, ByteBuffer, int, int)} does. */
    public static void copy(ByteBuffer source, int index, int length, ByteBuffer target, int at) {
        if (length == Long.BYTES) {
            copyWord(source, index, target, at);
        } else if (isShort(length) && at >= 0) {
            // The last word goes first, so that a target which is too short stays as it was.
            copyWord(source, index + length - Long.BYTES, target, at + length - Long.BYTES);
            copyWord(source, index, target, at);
        } else {
            target.put(at, source, index, length);
        }
    }

    static boolean isShort(int length) {
        return length >= Long.BYTES && length <= 2 * Long.BYTES;
    }

    /** Copies a short payload as two words, which overlap unless the length is 16. */
    static void words(ByteBuffer source, int index, int length, long target) {
        RawMemory.putLong(target, word(source, index, ByteOrder.nativeOrder()));
        if (length > Long.BYTES) {
            int last = length - Long.BYTES;
            RawMemory.putLong(target + last, word(source, index + last, ByteOrder.nativeOrder()));
        }
    }

    /**
     * Copies to memory that is in no cache. A CPU's prefetcher follows a stream only within a page, and starts slowly in the
     * next. So four parts are copied by turns, and their misses overlap.
     */
    static void interleaved(ByteBuffer source, int index, int length, ByteBuffer target, int at) {
        int part = length / (WAYS * STEP) * STEP;
        for (int offset = 0; offset < part; offset += STEP) {
            for (int from = offset; from < WAYS * part; from += part) {
                target.put(at + from, source, index + from, STEP);
            }
        }
        int done = WAYS * part;
        target.put(at + done, source, index + done, length - done);
    }

    private static void copyWord(ByteBuffer source, int index, ByteBuffer target, int at) {
        target.putLong(at, word(source, index, target.order()));
    }

    /** Returns the number that eight bytes stand for in a byte order, whatever the buffer's own is. */
    private static long word(ByteBuffer source, int index, ByteOrder order) {
        long value = source.getLong(index);
        return source.order() == order ? value : Long.reverseBytes(value);
    }
}
