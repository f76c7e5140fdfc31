package org.jdapl.internal.channel.ring;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jdapl.internal.common.buffer.RawMemory;

/** The copies into and out of a ring that are faster than the JVM's own routine, which takes long to enter. */
public final class PayloadCopy {
    /** From this length, the parts of an interleaved copy lie in different pages. */
    static final int INTERLEAVED_FROM = 16 << 10;

    private PayloadCopy() {}

    /**
     * Copies between buffers that do not overlap, as {@link ByteBuffer#put(int, ByteBuffer, int, int)} does.
     *
     * @param uncachedFrom the index from which the source is unlikely to be in this CPU's caches
     */
    public static void copy(ByteBuffer source, int index, int length, ByteBuffer target, int at, int uncachedFrom) {
        if (length == Long.BYTES) {
            copyWord(source, index, target, at);
        } else if (isShort(length) && at >= 0) {
            // The last word goes first, so that a target which is too short stays as it was.
            copyWord(source, index + length - Long.BYTES, target, at + length - Long.BYTES);
            copyWord(source, index, target, at);
        } else if (length >= INTERLEAVED_FROM && index >= uncachedFrom) {
            Objects.checkFromIndexSize(at, length, target.limit());
            interleaved(source, index, length, target, at, 2, 512);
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

    /** Copies at least {@link #INTERLEAVED_FROM} bytes to memory that is in no cache. */
    static void toUncached(ByteBuffer source, int index, int length, ByteBuffer target, int at) {
        interleaved(source, index, length, target, at, 4, 256);
    }

    /**
     * A CPU's prefetcher follows a stream only within a page, and starts slowly in the next. So several parts are copied by turns,
     * and their misses overlap. The best numbers of parts and of bytes in a turn differ for loads and stores.
     */
    private static void interleaved(
            ByteBuffer source, int index, int length, ByteBuffer target, int at, int parts, int step) {
        int part = length / (parts * step) * step;
        for (int offset = 0; offset < part; offset += step) {
            for (int from = offset; from < parts * part; from += part) {
                target.put(at + from, source, index + from, step);
            }
        }
        int done = parts * part;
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
