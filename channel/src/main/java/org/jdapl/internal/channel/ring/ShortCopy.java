package org.jdapl.internal.channel.ring;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jdapl.internal.common.buffer.RawMemory;

/** Copies a message of one or two words into a ring. That takes less time than entering the JVM's routine for copies. */
final class ShortCopy {
    private ShortCopy() {}

    static boolean suits(int length) {
        return length >= Long.BYTES && length <= 2 * Long.BYTES;
    }

    /** The two words overlap unless the length is 16. */
    static void copy(ByteBuffer source, int index, int length, long target) {
        long first = source.getLong(index);
        long last = source.getLong(index + length - Long.BYTES);
        boolean swapped = source.order() != ByteOrder.nativeOrder();
        RawMemory.putLong(target, swapped ? Long.reverseBytes(first) : first);
        RawMemory.putLong(target + length - Long.BYTES, swapped ? Long.reverseBytes(last) : last);
    }
}
