package org.jdapl.internal.common.buffer;

import java.util.Arrays;

/**
 * Copies to and from memory that may be a mapped file. If the file has been truncated or its disk is full, the JVM
 * abandons the rest of the copy and throws {@link InternalError} at some later point. This class finds that out by looking
 * whether the end of the copy arrived, and collects the error on the spot. Not thread-safe.
 */
public final class FaultTolerantCopy {
    /** Up to this length the target never holds anything but its old or new bytes, since programs spin on those. */
    private static final int SHORT = 2 * Long.BYTES;

    private final byte[] wanted = new byte[SHORT];
    private final byte[] found = new byte[SHORT];
    private byte[][] scrap = {};

    /** Copies between ranges that do not overlap, and tells whether the memory was there. */
    public boolean copy(long source, long target, long length) {
        try {
            if (length > 0
                    && !(length <= SHORT
                            ? copyShort(source, target, (int) length)
                            : copyLong(source, target, length))) {
                // Only a suspicion: another thread may have changed the bytes.
                collectPendingError();
            }
            return true;
        } catch (InternalError fault) {
            return false;
        }
    }

    private boolean copyShort(long source, long target, int length) {
        boolean readable = read(source, wanted, length);
        // A store that changes nothing could fail unseen.
        if (readable && holdsWanted(target, length)) {
            return true;
        }
        RawMemory.copy(source, target, length);
        return readable && holdsWanted(target, length);
    }

    private boolean copyLong(long source, long target, long length) {
        long last = target + length - 1;
        boolean sound = read(source + length - 1, wanted, 1);
        wanted[0] = (byte) ~wanted[0];
        RawMemory.putByte(last, wanted[0]);
        sound &= holdsWanted(last, 1);
        wanted[0] = (byte) ~wanted[0];
        RawMemory.copy(source, target, length);
        return sound && holdsWanted(last, 1);
    }

    private boolean holdsWanted(long address, int length) {
        return read(address, found, length) && Arrays.equals(wanted, 0, length, found, 0, length);
    }

    /** An abandoned copy leaves the end of its target as it was, whatever that held. */
    private static boolean read(long address, byte[] into, int length) {
        return overwrites(address, into, length, (byte) 0x5a) || overwrites(address, into, length, (byte) 0xa5);
    }

    private static boolean overwrites(long address, byte[] into, int length, byte preset) {
        into[length - 1] = preset;
        RawMemory.copy(address, into, 0, length);
        return into[length - 1] != preset;
    }

    /** An array with dimensions unknown to the compiler takes a call into the VM, whose return throws the error. */
    private void collectPendingError() {
        int rows = scrap.length % 2 + 1;
        scrap = new byte[rows][rows];
    }
}
