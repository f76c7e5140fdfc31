package org.jdapl.internal.scif.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.memory.SegmentCursor;
import org.jdapl.internal.scif.shm.Ring;
import org.jdapl.internal.scif.shm.RingWriter;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a datagram channel. Queue pairs on different completion queues can share a handle, so the handle
 * has a lock of its own, which is taken under a queue lock.
 *
 * <p>A full ring is back pressure, as a wire would pace the sender: the datagram stays in its send queue, and {@link
 * UdSender} retries it. If the receiver consumes nothing for {@link #STALL_TIMEOUT_NANOS}, datagrams that do not fit
 * are dropped at once until it consumes again. So a paused receiver delays the sender only once.
 */
final class ScifAddressHandle implements DeviceAddressHandle, PeerSocket.Listener {
    /** Long enough for the receiver's progress thread to get a CPU. */
    private static final long STALL_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /**
     * The most that the time between two attempts counts towards the timeout. A longer gap means that this process was
     * paused, say for garbage collection, and the receiver may have been paused with it.
     */
    private static final long MAX_RETRY_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /**
     * How long a full ring is left alone. Each attempt takes the cache line of the receiver's counter, so a sender that
     * tried all the time would slow the receiver down, and then refill the ring one slot at a time.
     */
    private static final long RETRY_INTERVAL_NANOS = TimeUnit.MICROSECONDS.toNanos(15);

    /** A receiver that is consuming needs no help, and its progress thread would only compete with it for CPU and lock. */
    private static final long WAKE_UP_AFTER_NANOS = TimeUnit.MICROSECONDS.toNanos(20);

    /** A wake-up may be a system call, and a polling thread retries far more often than this. */
    private static final long WAKE_UP_INTERVAL_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    private static final int LINGER_CHECK_MILLIS = 100;

    enum SendResult {
        SENT,
        /** The receiver is gone, or has stalled. */
        DROPPED,
        RETRY_LATER,
        /** The datagram's memory could not be read. */
        LOCAL_FAULT
    }

    private final ScifContext context;
    private final PeerSocket peerSocket;
    private final ControlMessage offer;
    private final SharedChannel channel;
    private final Runnable onClose;

    @GuardedBy("context")
    private int references;

    /** Whether a timer will free this handle, unless it is in use again by then. */
    @GuardedBy("context")
    private boolean lingering;

    @GuardedBy("context")
    private boolean freed;

    /** Guards the fields below. */
    private final QueueLock lock = new QueueLock();

    private final RingWriter ring;

    /** Whether the channel is closed or the peer is gone, so that every datagram is dropped. */
    private boolean disconnected;

    private long unread;

    /** The receiver's position when the ring was last found full. */
    private long stalledAt = -1;

    /** How long the receiver has stayed at that position. */
    private long stalledNanos;

    private boolean backingOff;
    private long lastAttempt;
    private long lastWakeUp = System.nanoTime() - WAKE_UP_INTERVAL_NANOS;

    ScifAddressHandle(ScifContext context, PeerSocket peerSocket, int queuePair, Runnable onClose) {
        this.context = context;
        this.peerSocket = peerSocket;
        this.onClose = onClose;
        offer = ControlMessage.openUdChannel(peerSocket.newChannelId(), queuePair);
        channel = peerSocket.offerChannel(SharedChannel.Kind.DATAGRAM, offer);
        ring = channel.requestWriter();
        peerSocket.addListener(this);
    }

    /** Adds a reference, which {@link #close} drops. */
    void retain() {
        synchronized (context) {
            references++;
        }
    }

    /** Tries to send a datagram, without waiting. */
    SendResult send(WorkRequest request, SegmentCursor cursor, int qKey, int sourceQueuePair) {
        int length = (int) request.length();
        lock.lock();
        try {
            if (disconnected) {
                return SendResult.DROPPED;
            }
            if (channel.responderStatus() != SharedChannel.SERVING) {
                markDisconnected();
                return SendResult.DROPPED;
            }
            if (backingOff && System.nanoTime() - lastAttempt < RETRY_INTERVAL_NANOS) {
                return SendResult.RETRY_LATER;
            }
            backingOff = false;
            if (!ring.hasRoom(length)) {
                return onRingFull();
            }
            if (!cursor.gatherAll(request, ring.chunk(length))) {
                return SendResult.LOCAL_FAULT;
            }
            ring.publish(Ring.marked(Ring.DATAGRAM, request), length, length, qKey, sourceQueuePair);
            peerSocket.ringIfRequested(channel.responderDoorbell());
            return SendResult.SENT;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void doorbellPageArrived() {
        assert Thread.holdsLock(context);
        peerSocket.ringIfRequested(channel.responderDoorbell());
    }

    @Override
    public void socketClosed(@Nullable String fault) {
        assert Thread.holdsLock(context);
        lock.run(this::markDisconnected);
        tryFree();
    }

    @Override
    public void close() {
        synchronized (context) {
            references--;
            if (!tryFree() && !lingering) {
                lingering = true;
                context.timer().repeat(LINGER_CHECK_MILLIS, LINGER_CHECK_MILLIS, this::endLingering);
            }
        }
    }

    /** Returns, once, how many datagrams were in the ring when its receiver went away. */
    long takeUnread() {
        lock.lock();
        try {
            long count = unread;
            unread = 0;
            return count;
        } finally {
            lock.unlock();
        }
    }

    private boolean endLingering() {
        synchronized (context) {
            lingering = !tryFree();
            return !lingering;
        }
    }

    /**
     * Frees this handle if it has no references, and returns false if that has to wait. Datagrams that have been sent
     * must arrive however late the peer takes their channel, and until then the offer keeps a descriptor. So the handle
     * stays in its table for the next one to use, or else a stopped peer would cost a descriptor for each handle ever
     * closed.
     */
    private boolean tryFree() {
        synchronized (context) {
            if (references > 0 || freed) {
                return true;
            }
            if (ring.position() > 0 && peerSocket.isQueued(offer)) {
                return false;
            }
            freed = true;
            // A connection manager closes the handle of a lost peer even while datagrams are queued for it.
            lock.run(() -> disconnected = true);
            onClose.run();
            peerSocket.removeListener(this);
            if (ring.position() > 0 || !peerSocket.withdraw(offer)) {
                peerSocket.send(ControlMessage.closeUdChannel(offer.source()), null);
            }
            channel.unmap();
            return true;
        }
    }

    private void markDisconnected() {
        assert lock.isHeldByCurrentThread();
        if (!disconnected) {
            disconnected = true;
            unread = ring.position() - ring.readConsumed();
        }
    }

    private SendResult onRingFull() {
        assert lock.isHeldByCurrentThread();
        long now = System.nanoTime();
        long consumed = ring.readConsumed();
        stalledNanos = consumed == stalledAt ? stalledNanos + Math.min(now - lastAttempt, MAX_RETRY_GAP_NANOS) : 0;
        stalledAt = consumed;
        lastAttempt = now;
        if (stalledNanos >= STALL_TIMEOUT_NANOS) {
            return SendResult.DROPPED;
        }
        if (stalledNanos >= WAKE_UP_AFTER_NANOS && now - lastWakeUp >= WAKE_UP_INTERVAL_NANOS) {
            lastWakeUp = now;
            peerSocket.wakeUpProgressThread();
        }
        backingOff = true;
        return SendResult.RETRY_LATER;
    }
}
