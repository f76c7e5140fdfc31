package org.jdapl.internal.common.concurrent;

import java.util.function.IntConsumer;
import org.jdapl.internal.common.buffer.RawMemory;

/**
 * A set of 4,096 bits in shared memory, which producers set and one consumer drains. A summary word says which words
 * are not zero, so a check for any bit costs one load. Setting and draining are full fences.
 */
public final class SharedBitSet {
    public static final int COUNT = Long.SIZE * Long.SIZE;

    /** The offset of the words, which do not share a cache line with the summary at offset 0. */
    private static final long WORDS = 128;

    private SharedBitSet() {}

    /** Sets the bit of a number, modulo {@link #COUNT}. */
    public static void set(long bits, int number) {
        int bit = number & (COUNT - 1);
        setBit(bits + WORDS + (long) Long.BYTES * (bit / Long.SIZE), bit % Long.SIZE);
        setBit(bits, bit / Long.SIZE);
    }

    public static boolean any(long bits) {
        return RawMemory.getLongAcquire(bits) != 0;
    }

    /** Clears all bits, and passes the number of each that was set to the handler. */
    public static void drain(long bits, IntConsumer handler) {
        for (long words = drainWord(bits); words != 0; words &= words - 1) {
            int word = Long.numberOfTrailingZeros(words);
            for (long setBits = drainWord(bits + WORDS + (long) Long.BYTES * word);
                    setBits != 0;
                    setBits &= setBits - 1) {
                handler.accept(word * Long.SIZE + Long.numberOfTrailingZeros(setBits));
            }
        }
    }

    private static long drainWord(long word) {
        long value;
        do {
            value = RawMemory.getLongAcquire(word);
        } while (!RawMemory.compareAndSetLong(word, value, 0));
        return value;
    }

    private static void setBit(long word, int bit) {
        long value;
        do {
            value = RawMemory.getLongAcquire(word);
        } while (!RawMemory.compareAndSetLong(word, value, value | (1L << bit)));
    }
}
