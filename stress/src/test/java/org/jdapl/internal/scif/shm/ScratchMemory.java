package org.jdapl.internal.scif.shm;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;

/** Zeroed native memory for one trial. Each piece is handed out again long after its trial has ended. */
public final class ScratchMemory {
    private static final int BYTES = 8192;

    /** jcstress prepares 10,240 trials at a time, and a trial takes up to two pieces. */
    private static final int COUNT = 1 << 15;

    static final Mapping MEMORY = Mapping.anonymous((long) COUNT * BYTES);
    private static final ByteBuffer WHOLE = MEMORY.view(MEMORY.address(), COUNT * BYTES);
    private static final AtomicInteger NEXT = new AtomicInteger();

    private ScratchMemory() {}

    /** Returns a view of a new piece. */
    public static ByteBuffer nextBuffer() {
        return WHOLE.slice((int) nextOffset(), BYTES);
    }

    static long nextOffset() {
        long offset = (long) (NEXT.getAndIncrement() & (COUNT - 1)) * BYTES;
        for (int at = 0; at < BYTES; at += Long.BYTES) {
            RawMemory.putLong(MEMORY.address() + offset + at, 0);
        }
        return offset;
    }

    static long nextAddress() {
        return MEMORY.address() + nextOffset();
    }
}
