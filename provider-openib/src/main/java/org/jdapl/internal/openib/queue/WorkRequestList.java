package org.jdapl.internal.openib.queue;

import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.work.Segment;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.port.VerbsContext;
import org.jspecify.annotations.Nullable;

/**
 * A linked list of work requests in reused native memory, which one call posts. An {@code ibv_recv_wr} is a prefix of
 * an {@code ibv_send_wr}, so one layout serves both. The CQ or SRQ that owns the list uses it only under its lock.
 */
final class WorkRequestList {
    private static final int MAX_LENGTH = 32;
    private static final int REQUEST_BYTES = VerbsAbi.SendWr.SIZE + VerbsContext.MAX_SEGMENTS * VerbsAbi.Sge.SIZE;

    static final int BYTES = MAX_LENGTH * REQUEST_BYTES + Long.BYTES;

    private final long first;
    private int length;

    /** Creates a list in {@link #BYTES} of its owner's memory. */
    WorkRequestList(long address) {
        first = address;
    }

    long first() {
        return first;
    }

    /** Returns the address to pass as {@code bad_wr}. */
    long badWrOut() {
        return first + (long) MAX_LENGTH * REQUEST_BYTES;
    }

    boolean isFull() {
        return length == MAX_LENGTH;
    }

    void clear() {
        length = 0;
    }

    /** Appends a work request with the segments of {@code local}, or with none, and returns its address. */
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
            // The first segment is written outside the loop, whose set-up costs more than the usual single segment.
            write(segments, local);
            for (int i = 1; i < count; i++) {
                write(segments + (long) i * VerbsAbi.Sge.SIZE, local.segment(i));
            }
        }
        return request;
    }

    private static void write(long sge, Segment segment) {
        long address = segment.address();
        int size = (int) segment.size();
        int key = ((VerbsRegion) segment.registration()).lkey;
        RawMemory.putLong(sge + VerbsAbi.Sge.ADDR, address);
        RawMemory.putInt(sge + VerbsAbi.Sge.LENGTH, size);
        RawMemory.putInt(sge + VerbsAbi.Sge.LKEY, key);
    }
}
