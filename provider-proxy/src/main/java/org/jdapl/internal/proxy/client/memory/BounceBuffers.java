package org.jdapl.internal.proxy.client.memory;

import org.jdapl.internal.common.buffer.FaultTolerantCopy;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.Segment;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.proxy.wire.WorkSlot;

/**
 * Describes a work request's memory to the proxy, and copies between that memory and its bounce buffers. The caller
 * holds a queue lock or an SRQ's lock, which keeps the memory mapped.
 */
public final class BounceBuffers {
    /** The cause of a completion for which {@link #copyOut} has returned false. */
    public static final String COPY_OUT_FAILED =
            "the bytes could not be copied out of the bounce buffer: the region is closed, or its pages cannot be written";

    /** The cause of a completion for which {@link #writeSegments} has returned false. */
    public static final String COPY_IN_FAILED =
            "the bytes could not be copied to the bounce buffer, because the region's pages cannot be read";

    private final FaultTolerantCopy copier = new FaultTolerantCopy();

    /** Tells whether any segment of a request goes through a bounce buffer. */
    public static boolean areUsedBy(WorkRequest request) {
        boolean used = false;
        for (int i = 0; i < request.segmentCount(); i++) {
            used |= ProxyRegion.of(request.segment(i).registration()).usesBounceBuffer();
        }
        return used;
    }

    /**
     * Writes the segments for a range of a request's bytes into a slot. Memory that is closed or unreadable gets the
     * region id 0, so that the request fails in order.
     *
     * @param outbound whether the device will read the bytes, which are then copied to the bounce buffers now
     * @return false if such a copy has failed
     */
    public boolean writeSegments(long slot, WorkRequest request, long from, long to, boolean outbound) {
        assert !HeldLocks.none();
        int count = 0;
        boolean copied = true;
        long start = 0;
        for (int i = 0; i < request.segmentCount() && start < to; i++) {
            Segment segment = request.segment(i);
            long skip = Math.max(0, from - start);
            long size = Math.min(segment.size(), to - start) - skip;
            if (size > 0) {
                Registration memory = segment.registration();
                ProxyRegion region = ProxyRegion.of(memory);
                long offset = segment.address() + skip - memory.address();
                boolean usable = !memory.isRevoked()
                        && (!outbound
                                || !region.usesBounceBuffer()
                                || copier.copy(memory.address() + offset, region.bounceAddress() + offset, size));
                copied &= usable || memory.isRevoked();
                WorkSlot.setSegment(
                        slot,
                        count++,
                        usable ? region.id() : 0,
                        outbound ? offset : region.inboundOffset() + offset,
                        size);
            }
            start += segment.size();
        }
        WorkSlot.setSegmentCount(slot, count);
        return copied;
    }

    /** Copies a range of a request's bytes out of the bounce buffers. Returns false if the memory is closed or gone. */
    public boolean copyOut(WorkRequest request, long from, long to) {
        assert !HeldLocks.none();
        long start = 0;
        for (int i = 0; i < request.segmentCount() && start < to; i++) {
            Segment segment = request.segment(i);
            ProxyRegion region = ProxyRegion.of(segment.registration());
            long skip = Math.max(0, from - start);
            long size = Math.min(segment.size(), to - start) - skip;
            if (size > 0 && region.usesBounceBuffer()) {
                long target = segment.address() + skip;
                long source = region.bounceAddress()
                        + region.inboundOffset()
                        + target
                        - segment.registration().address();
                if (region.isClosed() || !copier.copy(source, target, size)) {
                    return false;
                }
            }
            start += segment.size();
        }
        return true;
    }
}
