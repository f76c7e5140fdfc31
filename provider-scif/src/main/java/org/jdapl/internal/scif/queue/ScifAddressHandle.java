package org.jdapl.internal.scif.queue;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.scif.ScifDevice;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.memory.SegmentCursor;
import org.jdapl.internal.scif.shm.Ring;
import org.jdapl.internal.scif.shm.RingWriter;
import org.jdapl.internal.scif.shm.SharedChannel;

/** The sending end of a datagram channel. All handles of an adapter that lead to one queue pair share it, so it has a lock of its own. */
public final class ScifAddressHandle implements DeviceAddressHandle, PeerSocket.Listener {
    /** Long enough for the peer's progress thread to get a CPU. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long NAP_NANOS = 20_000;

    private final ScifDevice device;
    private final PeerSocket peerSocket;
    private final int id;
    private final Target target;
    private final SharedChannel channel;
    private final RingWriter ring;
    private final QueueLock lock = new QueueLock();

    /** Where the ring stood when the peer last failed to make room in time. */
    private long stalledAt = -1;

    /** Guarded by the device. */
    private int users;

    public record Target(PeerSocket peerSocket, int queuePair) {}

    private ScifAddressHandle(ScifDevice device, Target target) {
        this.device = device;
        this.target = target;
        peerSocket = target.peerSocket();
        id = peerSocket.newRouteId();
        channel = SharedChannel.offer(
                SharedChannel.Kind.DATAGRAM, peerSocket, ControlMessage.openUdChannel(id, target.queuePair()));
        ring = channel.requestWriter();
        peerSocket.add(this);
    }

    /** With the device's monitor: returns the route to a queue pair, for the caller to close once. */
    public static ScifAddressHandle to(ScifDevice device, PeerSocket peerSocket, int queuePair) {
        ScifAddressHandle route = device.routes.computeIfAbsent(
                new Target(peerSocket, queuePair), target -> new ScifAddressHandle(device, target));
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
            peerSocket.ringIfRequested(channel.responderDoorbell());
            return true;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void bellArrived() {
        peerSocket.ringIfRequested(channel.responderDoorbell());
    }

    @Override
    public void linkClosed() {}

    @Override
    public void close() {
        synchronized (device) {
            if (--users == 0) {
                device.routes.remove(target);
                peerSocket.remove(this);
                peerSocket.send(ControlMessage.closeUdChannel(id), null);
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
            peerSocket.wakeUpProgressThread();
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                stalledAt = ring.readConsumed();
                return false;
            }
        }
        return true;
    }
}
