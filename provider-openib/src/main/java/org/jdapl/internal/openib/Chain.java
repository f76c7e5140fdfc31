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
        RawMemory.putLong(request + Abi.SendWr.WR_ID, id);
        RawMemory.putLong(request + Abi.SendWr.NEXT, 0);
        RawMemory.putLong(request + Abi.SendWr.SG_LIST, segments);
        RawMemory.putInt(request + Abi.SendWr.NUM_SGE, local == null ? 0 : local.segmentCount());
        for (int i = 0; local != null && i < local.segmentCount(); i++) {
            Segment segment = local.segment(i);
            long sge = segments + (long) i * Abi.Sge.SIZE;
            RawMemory.putLong(sge + Abi.Sge.ADDR, segment.address());
            RawMemory.putInt(sge + Abi.Sge.LENGTH, (int) segment.length());
            RawMemory.putInt(sge + Abi.Sge.LKEY, ((VerbsRegion) segment.registration()).localKey);
        }
        return request;
    }

    void free() {
        memory.unmap();
    }
}
