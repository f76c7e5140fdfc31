package org.jdapl.tests.support;

import static org.testng.Assert.fail;

import java.util.Arrays;
import java.util.Random;
import org.jdapl.dat.LocalMemoryRegion;

/**
 * Writes and checks seeded contents. A seed is a position in one endless stream, so the bytes from the n-th on have the
 * seed plus n. The stream never holds {@link #BLANK}, which marks memory that nothing may touch.
 */
public final class Contents {
    public static final byte BLANK = 0x5a;

    // The period is a prime, so that a chunk in the wrong place does not match by the period.
    private static final int PERIOD = 65_521;
    private static final byte[] TWO_PERIODS = twoPeriods();
    private static final byte[] BLANKS = new byte[PERIOD];

    static {
        Arrays.fill(BLANKS, BLANK);
    }

    private Contents() {}

    /** Returns at most 64,000 bytes of the stream. */
    public static byte[] bytes(int length, long seed) {
        return Arrays.copyOfRange(TWO_PERIODS, phase(seed), phase(seed) + length);
    }

    public static void write(LocalMemoryRegion region, long offset, long length, long seed) {
        for (long done = 0; done < length; done += PERIOD) {
            region.put(offset + done, TWO_PERIODS, phase(seed), (int) Math.min(PERIOD, length - done));
        }
    }

    public static void blank(LocalMemoryRegion region) {
        region.fill(0, region.length(), BLANK);
    }

    public static void assertHolds(LocalMemoryRegion region, long offset, long length, long seed) {
        compare(region, offset, length, TWO_PERIODS, phase(seed));
    }

    /** Asserts the contents of a range, and that all the rest of the region is blank. */
    public static void assertHoldsOnly(LocalMemoryRegion region, long offset, long length, long seed) {
        assertBlank(region, 0, offset);
        assertHolds(region, offset, length, seed);
        assertBlank(region, offset + length, region.length() - offset - length);
    }

    public static void assertBlank(LocalMemoryRegion region) {
        assertBlank(region, 0, region.length());
    }

    public static void assertBlank(LocalMemoryRegion region, long offset, long length) {
        compare(region, offset, length, BLANKS, 0);
    }

    private static void compare(LocalMemoryRegion region, long offset, long length, byte[] expected, int from) {
        byte[] actual = new byte[(int) Math.min(PERIOD, length)];
        for (long done = 0; done < length; done += PERIOD) {
            int count = (int) Math.min(PERIOD, length - done);
            region.get(offset + done, actual, 0, count);
            int wrong = Arrays.mismatch(actual, 0, count, expected, from, from + count);
            if (wrong >= 0) {
                fail(String.format(
                        "byte %d of the %d at offset %d is 0x%02x, not 0x%02x (0x%02x is blank)",
                        done + wrong, length, offset, actual[wrong], expected[from + wrong], BLANK));
            }
        }
    }

    private static int phase(long seed) {
        return Math.floorMod(seed, PERIOD);
    }

    private static byte[] twoPeriods() {
        byte[] stream = new byte[2 * PERIOD];
        new Random(1).nextBytes(stream);
        for (int i = 0; i < PERIOD; i++) {
            if (stream[i] == BLANK) {
                stream[i]++;
            }
            stream[PERIOD + i] = stream[i];
        }
        return stream;
    }
}
