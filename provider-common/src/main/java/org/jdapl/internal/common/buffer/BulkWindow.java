package org.jdapl.internal.common.buffer;

/**
 * The part of a shared ring's memory that a writer of long messages cycles through. {@link BulkTuner} chooses it. On {@code
 * scif0}, the two larger windows of a connection lie one behind the other in a file that extends the ring.
 */
public enum BulkWindow {
    /** What a ring starts with. */
    BUILT_IN(0, 0),
    /** This suits CPUs that share a cache. */
    MEDIUM(0, 1 << 20),
    /** The lines of this window have left the reader's cache by the time that they are written again. */
    LARGE(1 << 20, 32 << 20);

    private final int offset;
    private final int bytes;

    BulkWindow(int offset, int bytes) {
        this.offset = offset;
        this.bytes = bytes;
    }

    /** Returns where the window starts in the extension. */
    public int offset() {
        return offset;
    }

    /** Returns what the window takes of the extension. */
    public int bytes() {
        return bytes;
    }

    /** Returns how much of the extension this window and the smaller ones take. */
    public int end() {
        return offset + bytes;
    }
}
