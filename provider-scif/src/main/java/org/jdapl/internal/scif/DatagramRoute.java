package org.jdapl.internal.scif;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.internal.common.device.QueueLock;
import org.jdapl.internal.common.device.Route;
import org.jdapl.internal.common.device.WorkRequest;

/** The sending end of a datagram channel. All handles of an adapter that lead to one queue pair share it, so it has a lock of its own. */
final class DatagramRoute implements Route, Link.User {
    /** Long enough for the peer's progress thread to get a CPU. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long NAP_NANOS = 20_000;

    private final ScifDevice device;
    private final Link link;
    private final int id;
    private final Target target;
    private final Channel channel;
    private final RingWriter ring;
    private final QueueLock lock = new QueueLock();

    /** Where the ring stood when the peer last failed to make room in time. */
    private long stalledAt = -1;

    /** Guarded by the device. */
    private int users;

    record Target(Link link, int queuePair) {}

    private DatagramRoute(ScifDevice device, Target target) {
        this.device = device;
        this.target = target;
        link = target.link();
        id = link.newRouteId();
        channel = Channel.offer(Channel.Kind.DATAGRAM, link, LinkMessage.openRoute(id, target.queuePair()));
        ring = channel.requestWriter();
        link.add(this);
    }

    /** With the device's monitor: returns the route to a queue pair, for the caller to close once. */
    static DatagramRoute to(ScifDevice device, Link link, int queuePair) {
        DatagramRoute route =
                device.routes.computeIfAbsent(new Target(link, queuePair), target -> new DatagramRoute(device, target));
        route.users++;
        return route;
    }

    /** Sends a datagram, or drops it if the ring stays full. Returns false only if its memory could not be read. */
    boolean send(WorkRequest request, SegmentCursor cursor, int datagramKey, int source) {
        int length = (int) request.length();
        lock.lock();
        try {
            if (!ring.hasRoom(length) && !awaitRoom(length)) {
                return true;
            }
            if (!cursor.gatherAll(request, ring.chunk(length))) {
                return false;
            }
            ring.publish(Ring.marked(Ring.DATAGRAM, request), length, length, datagramKey, source);
            link.ringIfAsked(channel.responderDoorbell());
            return true;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void bellArrived() {
        link.ringIfAsked(channel.responderDoorbell());
    }

    @Override
    public void linkClosed() {}

    @Override
    public void close() {
        synchronized (device) {
            if (--users == 0) {
                device.routes.remove(target);
                link.remove(this);
                link.send(LinkMessage.closeRoute(id), null);
                channel.unmap();
            }
        }
    }

    /** A wire would pace the sender. A peer that is paused holds it up once. */
    private boolean awaitRoom(int length) {
        if (ring.readConsumed() == stalledAt) {
            return false;
        }
        for (long start = System.nanoTime(); !ring.hasRoom(length); LockSupport.parkNanos(NAP_NANOS)) {
            link.nudge();
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                stalledAt = ring.readConsumed();
                return false;
            }
        }
        return true;
    }
}
