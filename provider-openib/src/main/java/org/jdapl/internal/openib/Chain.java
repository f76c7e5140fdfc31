package org.jdapl.internal.openib;

import org.jdapl.internal.common.device.Segment;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.common.os.Mapping;
import org.jdapl.internal.common.os.RawMemory;
import org.jspecify.annotations.Nullable;

/**
 * Reused native memory in which work requests are linked up, to be posted in one call. A receive request is the start of
 * a send request, so one layout serves both. Guarded by the queue lock.
 */
final class Chain {
    static final int MAX_LENGTH = 32;

    private static final int REQUEST_BYTES = Abi.SendWr.SIZE + OpenPort.MAX_SEGMENTS * Abi.Sge.SIZE;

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
            RawMemory.putLong(request - REQUEST_BYTES + Abi.SendWr.NEXT, request);
        }
        long segments = request + Abi.SendWr.SIZE;
        int count = local == null ? 0 : local.segmentCount();
        RawMemory.putLong(request + Abi.SendWr.WR_ID, id);
        RawMemory.putLong(request + Abi.SendWr.NEXT, 0);
        RawMemory.putLong(request + Abi.SendWr.SG_LIST, segments);
        RawMemory.putInt(request + Abi.SendWr.NUM_SGE, count);
        if (local != null && count > 0) {
            // A loop would cost the usual single segment more than its stores.
            write(segments, local);
            for (int i = 1; i < count; i++) {
                write(segments + (long) i * Abi.Sge.SIZE, local.segment(i));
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
        RawMemory.putLong(sge + Abi.Sge.ADDR, address);
        RawMemory.putInt(sge + Abi.Sge.LENGTH, size);
        RawMemory.putInt(sge + Abi.Sge.LKEY, key);
    }
}
