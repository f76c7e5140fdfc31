package org.jdapl.tools.pair;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;

/** Generates test data, and compares data that has arrived with what was expected. */
public final class DataPattern {
    private static final long NO_ZERO_BYTE = 0x0101_0101_0101_0101L;

    private DataPattern() {}

    /** Fills the start of a region with pseudo-random bytes. No byte is 0, so cleared memory never matches. */
    public static void fillRandom(LocalMemoryRegion region, int length, long seed) {
        fillRandom(region.view(0, length), seed);
    }

    /** Fills a buffer from its position to its limit with non-zero pseudo-random bytes. The position does not move. */
    public static void fillRandom(ByteBuffer buffer, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        ByteBuffer bytes = buffer.slice().order(ByteOrder.LITTLE_ENDIAN);
        while (bytes.remaining() >= Long.BYTES) {
            bytes.putLong(random.nextLong() | NO_ZERO_BYTE);
        }
        while (bytes.hasRemaining()) {
            bytes.put((byte) (random.nextLong() | NO_ZERO_BYTE));
        }
    }

    /** Fails unless two regions hold the same bytes in a range. */
    public static void requireEqual(
            String what, LocalMemoryRegion expected, LocalMemoryRegion actual, int offset, int length) {
        requireEqual(what, expected.view(offset, length), actual.view(offset, length), offset);
    }

    /**
     * Fails unless two buffers of one size, both at position 0, hold the same bytes.
     *
     * @param offset where in the transfer the buffers start
     */
    public static void requireEqual(String what, ByteBuffer expected, ByteBuffer actual, long offset) {
        int at = expected.mismatch(actual);
        if (at >= 0) {
            throw wrongByte(what, offset + at, expected.get(at), actual.get(at));
        }
    }

    /** Fails unless a region holds this byte. */
    public static void requireByte(String what, byte expected, LocalMemoryRegion actual, long offset) {
        byte found = actual.getByte(offset);
        if (found != expected) {
            throw wrongByte(what, offset, expected, found);
        }
    }

    /** Returns the offset, within a range of a region, of the first byte that differs from a value, or else -1. */
    public static long findOtherByte(LocalMemoryRegion region, long start, long length, byte value) {
        long word = Byte.toUnsignedLong(value) * NO_ZERO_BYTE;
        long offset = 0;
        while (offset + Long.BYTES <= length && region.getLong(start + offset) == word) {
            offset += Long.BYTES;
        }
        while (offset < length && region.getByte(start + offset) == value) {
            offset++;
        }
        return offset < length ? offset : -1;
    }

    public static CommandException wrongByte(String what, long offset, byte expected, byte actual) {
        return new CommandException(
                Text.format("wrong data in %s: byte %d is 0x%02x, not 0x%02x", what, offset, actual, expected));
    }
}
