package org.jdapl.internal.openib.queue;

import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.work.Segment;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.port.VerbsContext;
import org.jspecify.annotations.Nullable;

/**
 * Reused native memory in which work requests are linked up, to be posted in one call. A receive request is the start of
 * a send request, so one layout serves both. Guarded by the queue lock.
 */
final class WorkRequestList {
    static final int MAX_LENGTH = 32;

    private static final int REQUEST_BYTES = VerbsAbi.SendWr.SIZE + VerbsContext.MAX_SEGMENTS * VerbsAbi.Sge.SIZE;

    private final Mapping memory = Mapping.anonymous((long) MAX_LENGTH * REQUEST_BYTES + Long.BYTES);
    private final long first = memory.address();
    private int length;

    long first() {
        return first;
    }

    /** Returns where the device may say which request it refused. */
    long refusedOut() {
        return first + (long) MAX_LENGTH * REQUEST_BYTES;
    }

    boolean isFull() {
        return length == MAX_LENGTH;
    }

    void clear() {
        length = 0;
    }

    /** Appends a request with the local memory of another, if any, and returns its address. */
    long append(long id, @Nullable WorkRequest local) {
        long request = first + (long) length * REQUEST_BYTES;
        if (length++ > 0) {
            RawMemory.putLong(request - REQUEST_BYTES + VerbsAbi.SendWr.NEXT, request);
        }
        long segments = request + VerbsAbi.SendWr.SIZE;
        int count = local == null ? 0 : local.segmentCount();
        RawMemory.putLong(request + VerbsAbi.SendWr.WR_ID, id);
        RawMemory.putLong(request + VerbsAbi.SendWr.NEXT, 0);
        RawMemory.putLong(request + VerbsAbi.SendWr.SG_LIST, segments);
        RawMemory.putInt(request + VerbsAbi.SendWr.NUM_SGE, count);
        if (local != null && count > 0) {
            // A loop would cost the usual single segment more than its stores.
            write(segments, local);
            for (int i = 1; i < count; i++) {
                write(segments + (long) i * VerbsAbi.Sge.SIZE, local.segment(i));
            }
        }
        return request;
    }

    void free() {
        memory.unmap();
    }

    private static void write(long sge, Segment segment) {
        long address = segment.address();
        int size = (int) segment.size();
        int key = ((VerbsRegion) segment.registration()).localKey;
        RawMemory.putLong(sge + VerbsAbi.Sge.ADDR, address);
        RawMemory.putInt(sge + VerbsAbi.Sge.LENGTH, size);
        RawMemory.putInt(sge + VerbsAbi.Sge.LKEY, key);
    }
}
