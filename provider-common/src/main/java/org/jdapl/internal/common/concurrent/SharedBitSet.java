package org.jdapl.internal.common.concurrent;

import java.util.function.IntConsumer;
import org.jdapl.internal.common.buffer.RawMemory;

/**
 * 4,096 marks in shared memory, which one side sets and the other takes. A summary word says which words have any, so
 * looking costs one load. Setting and taking are full fences.
 */
public final class SharedBitSet {
    public static final int COUNT = Long.SIZE * Long.SIZE;

    /** The words, which do not share a line with the summary at offset 0. */
    private static final long WORDS = 128;

    private SharedBitSet() {}

    /** Sets the mark of a number, modulo the count. */
    public static void set(long bits, int number) {
        int bit = number & (COUNT - 1);
        setBit(bits + WORDS + (long) Long.BYTES * (bit / Long.SIZE), bit % Long.SIZE);
        setBit(bits, bit / Long.SIZE);
    }

    public static boolean any(long bits) {
        return RawMemory.getLongAcquire(bits) != 0;
    }

    /** Clears the marks, and hands over each. */
    public static void drain(long bits, IntConsumer taker) {
        for (long words = takeWord(bits); words != 0; words &= words - 1) {
            int word = Long.numberOfTrailingZeros(words);
            for (long marks = takeWord(bits + WORDS + (long) Long.BYTES * word); marks != 0; marks &= marks - 1) {
                taker.accept(word * Long.SIZE + Long.numberOfTrailingZeros(marks));
            }
        }
    }

    private static long takeWord(long word) {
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
