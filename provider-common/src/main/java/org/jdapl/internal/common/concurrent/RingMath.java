package org.jdapl.internal.common.concurrent;

/** The arithmetic of arrays that are indexed by the low bits of a count. */
public final class RingMath {
    private RingMath() {}

    /** Returns the least power of two that holds a positive number of entries. */
    public static int sizeFor(int entries) {
        return Integer.highestOneBit(2 * entries - 1);
    }
}
