package org.jdapl.internal.scif.shm;

/** The part of a ring's bulk memory that the writer cycles through. {@link BulkTuner} chooses it. */
public enum BulkWindow {
    /** The bulk area in the channel's own file. */
    BUILT_IN(0, 0),
    /** The start of the {@link BulkExtension}. It suits CPUs that share a cache. */
    MEDIUM(0, 1 << 20),
    /** The rest of the extension. Its lines have left the reader's cache by the time that they are written again. */
    LARGE(1 << 20, 32 << 20);

    /** Where the window starts in the extension. */
    final int offset;

    /** What the window takes of the extension. */
    final int bytes;

    BulkWindow(int offset, int bytes) {
        this.offset = offset;
        this.bytes = bytes;
    }

    /** Returns how much of the extension this window and the smaller ones take. */
    public int end() {
        return offset + bytes;
    }
}
