package org.jdapl.internal.scif.shm;

import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.os.FileDescriptor;

/**
 * A second memory file for the chunks of a busy ring. It has no layout of its own, because each slot says where its
 * chunk lies. Only the pages that the writer has touched take memory.
 */
public final class BulkExtension {
    /** The size is a part of the protocol. */
    static final int BYTES = 33 << 20;

    private final Mapping mapping;

    /** Maps an extension. A connection works without one, so it must not take the room that is kept for channels. */
    public BulkExtension(FileDescriptor file, boolean writable) {
        Mapping.requireRoomForRegion(BYTES);
        mapping = Memfd.map(file, BYTES, writable);
    }

    public static FileDescriptor createFile() {
        return Memfd.createWritable("bulk", BYTES);
    }

    long address() {
        return mapping.address();
    }

    /** Gives the pages back to the system, in both processes. */
    public void discardPages() {
        mapping.discardPages();
    }

    public void unmap() {
        mapping.unmap();
    }
}
