package org.jdapl.internal.common.buffer;

import java.util.Arrays;
import org.jdapl.internal.common.os.NativeLibraries;

/**
 * Copies to and from memory that may be a mapped file. If the file has been truncated or its disk is full, the JVM
 * abandons the rest of the copy and throws {@link InternalError} at some later point. This class detects such a fault
 * by checking whether the end of the copy arrived, and then forces the JVM to throw the error at once. It is not
 * thread-safe.
 */
public final class FaultTolerantCopy {
    /**
     * Up to this length the target never holds anything but its old or its new bytes, because programs poll such words.
     */
    private static final int SHORT = 2 * Long.BYTES;

    /**
     * On aarch64 the JVM hands a copy of more than 80 bytes to a routine ({@code forward_copy_longs}) in which a fault
     * is fatal, if the caller is compiled. So a copy is made in pieces there.
     */
    private static final boolean IN_PIECES = NativeLibraries.isArm();

    private static final int PIECE = 64;
    private static final int SMALLEST_PAGE = 4096;

    private final byte[] wanted = new byte[SHORT];
    private final byte[] found = new byte[SHORT];
    private byte[][] scrap = {};

    /** Copies between ranges that do not overlap. Returns false if the copy hit a fault. */
    public boolean copy(long source, long target, long length) {
        try {
            if (length <= SHORT) {
                check(length == 0 || copyShort(source, target, (int) length));
            } else if (IN_PIECES) {
                copyByPages(source, target, length);
            } else {
                check(copyLong(source, target, length));
            }
            return true;
        } catch (InternalError fault) {
            return false;
        }
    }

    private boolean copyShort(long source, long target, int length) {
        boolean readable = read(source, wanted, length);
        // A fault in a store that changes nothing could not be detected, so such a store is left out.
        if (readable && holdsWanted(target, length)) {
            return true;
        }
        RawMemory.copy(source, target, length);
        return readable && holdsWanted(target, length);
    }

    /** The check of a piece is cheap, but a load that faults can pass it. So each page gets the full check too. */
    private void copyByPages(long source, long target, long length) {
        for (long done = 0; done < length; ) {
            long step = Math.min(length - done, Math.min(restOfPage(source + done), restOfPage(target + done)));
            check(copyLong(source + done, target + done, step));
            done += step;
        }
    }

    private static long restOfPage(long address) {
        return SMALLEST_PAGE - (address & (SMALLEST_PAGE - 1));
    }

    private boolean copyLong(long source, long target, long length) {
        long last = target + length - 1;
        boolean intact = read(source + length - 1, wanted, 1);
        wanted[0] = (byte) ~wanted[0];
        RawMemory.putByte(last, wanted[0]);
        intact &= holdsWanted(last, 1);
        wanted[0] = (byte) ~wanted[0];
        if (IN_PIECES) {
            copyInPieces(source, target, length);
        } else {
            RawMemory.copyInBulk(source, target, length);
        }
        return intact && holdsWanted(last, 1);
    }

    private void copyInPieces(long source, long target, long length) {
        for (long done = 0; done < length; done += PIECE) {
            long step = Math.min(PIECE, length - done);
            long last = done + step - 1;
            byte value = RawMemory.getByte(source + last);
            RawMemory.putByte(target + last, (byte) ~value);
            RawMemory.copyInBulk(source + done, target + done, step);
            check(RawMemory.getByte(target + last) == value);
        }
    }

    /** Throws if there was a fault. Bytes that have not arrived may also have been changed by another thread. */
    private void check(boolean arrived) {
        if (!arrived) {
            collectPendingError();
        }
    }

    private boolean holdsWanted(long address, int length) {
        return read(address, found, length) && Arrays.equals(wanted, 0, length, found, 0, length);
    }

    /**
     * An abandoned copy leaves the end of its target unchanged. Two different presets tell that from a byte that was
     * read.
     */
    private static boolean read(long address, byte[] into, int length) {
        return overwrites(address, into, length, (byte) 0x5a) || overwrites(address, into, length, (byte) 0xa5);
    }

    private static boolean overwrites(long address, byte[] into, int length, byte preset) {
        into[length - 1] = preset;
        RawMemory.copy(address, into, 0, length);
        return into[length - 1] != preset;
    }

    /**
     * Allocating an array whose dimensions the compiler cannot know calls into the VM, and the return from that call
     * throws the pending error.
     */
    private void collectPendingError() {
        int rows = scrap.length % 2 + 1;
        scrap = new byte[rows][rows];
    }
}
