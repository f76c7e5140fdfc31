package org.jdapl.internal.common.buffer;

import java.util.Arrays;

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

    private final byte[] wanted = new byte[SHORT];
    private final byte[] found = new byte[SHORT];
    private byte[][] scrap = {};

    /** Copies between ranges that do not overlap. Returns false if the copy hit a fault. */
    public boolean copy(long source, long target, long length) {
        try {
            if (length > 0
                    && !(length <= SHORT
                            ? copyShort(source, target, (int) length)
                            : copyLong(source, target, length))) {
                // This may be no fault, since another thread may have changed the bytes.
                collectPendingError();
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

    private boolean copyLong(long source, long target, long length) {
        long last = target + length - 1;
        boolean intact = read(source + length - 1, wanted, 1);
        wanted[0] = (byte) ~wanted[0];
        RawMemory.putByte(last, wanted[0]);
        intact &= holdsWanted(last, 1);
        wanted[0] = (byte) ~wanted[0];
        RawMemory.copyInBulk(source, target, length);
        return intact && holdsWanted(last, 1);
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
