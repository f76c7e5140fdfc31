package org.jdapl.internal.proxy.wire;

import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;

/** The memory file of a QP: the send queue's slot ring, the receive queue's, and then perhaps the status of each. */
public record QueuePairLayout(QueueShape requests, QueueShape receives, boolean hasStatus) {
    /** The parts of one work queue. */
    public record Queue(SlotRing slots, QueueStatus status) {}

    public long bytes() {
        return ringBytes() + (hasStatus ? 2 * QueueStatus.BYTES : 0);
    }

    public Queue requestsIn(Mapping memory) {
        return queue(requests, memory.address(), memory.address() + ringBytes());
    }

    public Queue receivesIn(Mapping memory) {
        return queue(
                receives,
                memory.address() + SlotRing.bytes(requests),
                memory.address() + ringBytes() + QueueStatus.BYTES);
    }

    private Queue queue(QueueShape shape, long ring, long status) {
        return new Queue(
                new SlotRing(ring, shape.depth(), shape.maxSegments()),
                hasStatus ? new QueueStatus(status) : QueueStatus.NONE);
    }

    private long ringBytes() {
        return SlotRing.bytes(requests) + SlotRing.bytes(receives);
    }
}
