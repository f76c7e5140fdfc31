package org.jdapl.internal.openib.queue;

import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.work.Segment;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.openib.card.CardLimits;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jspecify.annotations.Nullable;

/**
 * A linked list of work requests in reused native memory, which one call posts. An {@code ibv_recv_wr} is a prefix of
 * an {@code ibv_send_wr}, so one layout serves both. The CQ or SRQ that owns the list uses it only under its lock.
 */
final class WorkRequestList {
    private static final int MAX_LENGTH = 32;
    private static final int REQUEST_BYTES = VerbsAbi.SendWr.SIZE + CardLimits.MAX_SEGMENTS * VerbsAbi.Sge.SIZE;

    private static final int BAD_WR = MAX_LENGTH * REQUEST_BYTES;

    /** The offset of a send with one segment, outside the list, whose constant fields are written only once. */
    private static final int SINGLE_SEND = BAD_WR + Long.BYTES;

    static final int BYTES = SINGLE_SEND + VerbsAbi.SendWr.SIZE + VerbsAbi.Sge.SIZE;

    /** iWARP checks no key of an empty transfer, but some cards treat the key 0 specially. */
    static final int IWARP_EMPTY_KEY = 1;

    private final long first;
    private final boolean iwarp;
    private int length;

    /** Creates a list in {@link #BYTES} of its owner's memory. */
    WorkRequestList(long address, boolean iwarp) {
        this.iwarp = iwarp;
        first = address;
        long send = first + SINGLE_SEND;
        begin(send, 0, 1);
        RawMemory.putInt(send + VerbsAbi.SendWr.OPCODE, VerbsAbi.IBV_WR_SEND);
    }

    long first() {
        return first;
    }

    /** Returns the address to pass as {@code bad_wr}. */
    long badWrOut() {
        return first + BAD_WR;
    }

    boolean isFull() {
        return length == MAX_LENGTH;
    }

    void clear() {
        length = 0;
    }

    /** Appends a work request with the segments of {@code local}, or with none, and returns its address. */
    long append(long id, @Nullable WorkRequest local) {
        int count = local == null ? 0 : local.segmentCount();
        long request = begin(id, count);
        long segments = request + VerbsAbi.SendWr.SIZE;

        if (local != null && count > 0) {
            // The first segment is written outside the loop, whose set-up costs more than the usual single segment.
            write(segments, local);
            for (int i = 1; i < count; i++) {
                write(segments + (long) i * VerbsAbi.Sge.SIZE, local.segment(i));
            }
        } else if (iwarp) {
            // siw refuses a receive with no segment, and takes a stale one for such a read.
            write(segments, 0, 0, IWARP_EMPTY_KEY);
            RawMemory.putInt(request + VerbsAbi.SendWr.NUM_SGE, 1);
        } else {
            // The libraries of irdma and erdma use the first segment even if there is none.
            write(segments, 0, 0, 0);
        }
        return request;
    }

    /** Appends a work request with one segment, and returns its address. */
    long append(long id, VerbsRegion memory, long address, int size) {
        long request = begin(id, 1);
        write(request + VerbsAbi.SendWr.SIZE, address, size, memory.lkey);
        return request;
    }

    /** Describes a send that is posted alone, and returns its address. */
    long setSingleSend(long id, VerbsRegion memory, long address, int size, int flags) {
        long send = first + SINGLE_SEND;
        write(send + VerbsAbi.SendWr.SIZE, address, size, memory.lkey);
        RawMemory.putLong(send + VerbsAbi.SendWr.WR_ID, id);
        RawMemory.putInt(send + VerbsAbi.SendWr.SEND_FLAGS, flags);
        return send;
    }

    private long begin(long id, int segments) {
        long request = first + (long) length * REQUEST_BYTES;
        if (length++ > 0) {
            RawMemory.putLong(request - REQUEST_BYTES + VerbsAbi.SendWr.NEXT, request);
        }
        begin(request, id, segments);
        return request;
    }

    private static void begin(long request, long id, int segments) {
        RawMemory.putLong(request + VerbsAbi.SendWr.WR_ID, id);
        RawMemory.putLong(request + VerbsAbi.SendWr.NEXT, 0);
        RawMemory.putLong(request + VerbsAbi.SendWr.SG_LIST, request + VerbsAbi.SendWr.SIZE);
        RawMemory.putInt(request + VerbsAbi.SendWr.NUM_SGE, segments);
    }

    private static void write(long sge, Segment segment) {
        write(sge, segment.address(), (int) segment.size(), ((VerbsRegion) segment.registration()).lkey);
    }

    private static void write(long sge, long address, int size, int key) {
        RawMemory.putLong(sge + VerbsAbi.Sge.ADDR, address);
        RawMemory.putInt(sge + VerbsAbi.Sge.LENGTH, size);
        RawMemory.putInt(sge + VerbsAbi.Sge.LKEY, key);
    }
}
