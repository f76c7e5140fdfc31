package org.jdapl.internal.common.os;

/**
 * Copies to and from memory that may be a mapped file. If the file has been truncated, the JVM abandons the copy and
 * throws {@link InternalError} at some later point. This class finds that out, and collects the error on the spot. Not
 * thread-safe.
 */
public final class GuardedCopy {
    private final byte[] probe = new byte[1];
    private int rows = 1;
    private byte[][] scrap = {};

    /**
     * Copies, and tells whether the memory was there.
     *
     * @param unsure the start of whichever of the two ranges may be a file
     */
    public boolean copy(long source, long target, long length, long unsure) {
        try {
            RawMemory.copy(source, target, length);
            // Truncation takes the end of a file, so the last byte speaks for the range.
            if (length > 0 && !isReadable(unsure + length - 1)) {
                collectPendingError();
            }
            return true;
        } catch (InternalError fault) {
            return false;
        }
    }

    /** An abandoned copy leaves its target as it was, whatever that held. */
    private boolean isReadable(long address) {
        return probeChanges(address, (byte) 0x5a) || probeChanges(address, (byte) 0xa5);
    }

    private boolean probeChanges(long address, byte preset) {
        probe[0] = preset;
        RawMemory.copy(address, probe, 0, 1);
        return probe[0] != preset;
    }

    /** An array with dimensions unknown to the compiler takes a call into the VM, whose return throws the error. */
    private void collectPendingError() {
        rows = scrap.length % 2 + 1;
        scrap = new byte[rows][rows];
    }
}
