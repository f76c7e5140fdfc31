package org.jdapl.internal.scif;

import org.jdapl.internal.common.device.QueueLock;
import org.jdapl.internal.common.device.Route;
import org.jdapl.internal.common.device.WorkRequest;

/** The sending end of a datagram channel. Queue pairs with different locks may share it, so it has its own. */
final class DatagramRoute implements Route, Link.User {
    private final ScifDevice device;
    private final Link link;
    private final int id;
    private final Channel channel;
    private final RingWriter ring;
    private final QueueLock lock = new QueueLock();

    DatagramRoute(ScifDevice device, Link link, int queuePair) {
        this.device = device;
        this.link = link;
        id = link.newRouteId();
        channel = Channel.offer(Channel.Kind.DATAGRAM, link, LinkMessage.openRoute(id, queuePair));
        ring = channel.requestWriter();
        link.add(this);
    }

    /** Sends a datagram, or drops it if the ring is full. Returns false only if its memory could not be read. */
    boolean send(WorkRequest request, SegmentCursor cursor, int datagramKey, int source) {
        int length = (int) request.length();
        lock.lock();
        try {
            if (!ring.hasRoom(length)) {
                return true;
            }
            if (!cursor.gatherAll(request, ring.chunk(length))) {
                return false;
            }
            ring.publish(Ring.marked(Ring.DATAGRAM, request), length, length, datagramKey, source);
            link.ringIfAsked(channel.responderToken());
            return true;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void bellArrived() {
        link.ringIfAsked(channel.responderToken());
    }

    @Override
    public void linkClosed() {}

    @Override
    public void close() {
        synchronized (device) {
            link.remove(this);
            link.send(LinkMessage.closeRoute(id), null);
            channel.unmap();
        }
    }
}
