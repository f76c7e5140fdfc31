package org.jdapl.internal.proxy.client.memory;

import org.jdapl.internal.common.buffer.FaultTolerantCopy;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.Segment;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.wire.WorkSlot;

/** Names a request's memory to the proxy, and copies between that memory and its stages. */
public final class BounceBuffers {
    private final FaultTolerantCopy guard = new FaultTolerantCopy();

    public static boolean isStaged(WorkRequest request) {
        boolean staged = false;
        for (int i = 0; i < request.segmentCount(); i++) {
            staged |= ProxyRegion.of(request.segment(i).registration()).usesBounceBuffer();
        }
        return staged;
    }

    /**
     * Writes the segments for a range of a request's bytes. Memory that is closed or gone is named as no region, which fails the
     * request in its turn.
     *
     * @param outbound whether the device will read those bytes, so that they must be staged now, with a queue lock
     */
    public void describe(long slot, WorkRequest request, long from, long to, boolean outbound) {
        int count = 0;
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
                                || guard.copy(memory.address() + offset, region.stageAddress() + offset, size));
                WorkSlot.setSegment(
                        slot, count++, usable ? region.id : 0, outbound ? offset : region.inbound + offset, size);
            }
            start += segment.size();
        }
        WorkSlot.setSegmentCount(slot, count);
    }

    /** With a queue lock: copies a range of a request's bytes out of their stages, and tells whether the memory was there. */
    public boolean collect(WorkRequest request, long from, long to) {
        long start = 0;
        for (int i = 0; i < request.segmentCount() && start < to; i++) {
            Segment segment = request.segment(i);
            ProxyRegion region = ProxyRegion.of(segment.registration());
            long skip = Math.max(0, from - start);
            long size = Math.min(segment.size(), to - start) - skip;
            if (size > 0 && region.usesBounceBuffer()) {
                long target = segment.address() + skip;
                long source = region.stageAddress()
                        + region.inbound
                        + target
                        - segment.registration().address();
                if (region.isClosed() || !guard.copy(source, target, size)) {
                    return false;
                }
            }
            start += segment.size();
        }
        return true;
    }
}
