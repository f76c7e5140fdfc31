package org.jdapl.internal.scif.queue;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.scif.control.RetryTimer;
import org.jdapl.internal.scif.memory.SegmentCursor;
import org.jdapl.internal.scif.shm.SharedChannel;

/**
 * Carries out the sends of a UD queue pair, in order. A send whose ring is full stays at the head of the send queue,
 * and the sender is then <em>blocked</em>. A receiver rings no doorbell when it makes room, so the completion queue
 * retries a blocked sender on every poll, and the progress thread does so periodically.
 */
final class UdSender {
    /** Each stalled receiver takes 100 ms of this time. */
    private static final long WAIT_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int LONGEST_STOP_CHECK_MILLIS = 4;

    private final RetryTimer timer;
    private final WorkQueue requests;
    private final ScifCompletionQueue queue;
    private final QueueLock lock;
    private final int qKey;
    private final int queuePair;
    private final SegmentCursor cursor = new SegmentCursor();
    private final AtomicBoolean stopping = new AtomicBoolean();
    private volatile CompletableFuture<Void> stopFinished = new CompletableFuture<>();
    private volatile boolean stopped;

    UdSender(RetryTimer timer, WorkQueue requests, int qKey, int queuePair) {
        this.timer = timer;
        this.requests = requests;
        this.qKey = qKey;
        this.queuePair = queuePair;
        queue = ScifCompletionQueue.of(requests);
        lock = queue.lock();
    }

    /** Sends the posted datagrams for which there is room, and leaves the others to be retried. */
    void submit() {
        if (!transmit(false)) {
            queue.addBlockedSender(this);
        }
    }

    /** Tries the queued sends again, and tells whether any has finished. */
    boolean retry() {
        long before = requests.finished();
        transmit(false);
        return requests.finished() != before;
    }

    boolean hasQueuedSends() {
        assert lock.isHeldByCurrentThread();
        return !stopped && requests.finished() < requests.posted() && !requests.hasFailed();
    }

    /**
     * Starts to finish the queued sends, without waiting. The last datagrams often tell a peer why this side is
     * leaving, so they get a limited time to find room. After that, a full ring must not hold back the datagrams to
     * other peers.
     */
    void stop() {
        long start = System.nanoTime();
        if (!stopping.getAndSet(true) && !tryFinishStop(start)) {
            timer.repeat(1, LONGEST_STOP_CHECK_MILLIS, () -> tryFinishStop(start));
        }
    }

    CompletableFuture<Void> stopped() {
        return stopFinished;
    }

    /** Waits until the oldest queued send has finished. Returns false if there is none, or if it is still queued. */
    boolean awaitBlockedSend() {
        long[] oldest = new long[1];
        lock.run(() -> oldest[0] = hasQueuedSends() ? requests.finished() : -1);
        return oldest[0] >= 0
                && Backoff.until(
                        () -> check(() -> transmit(false) || requests.finished() > oldest[0]), WAIT_TIMEOUT_NANOS);
    }

    void restart() {
        stopFinished = new CompletableFuture<>();
        stopped = false;
        stopping.set(false);
    }

    private boolean tryFinishStop(long start) {
        boolean late = System.nanoTime() - start >= WAIT_TIMEOUT_NANOS;
        lock.run(() -> {
            if (transmit(late)) {
                stopped = true;
                queue.removeBlockedSender(this);
            }
        });
        return stopped && stopFinished.complete(null);
    }

    private boolean check(BooleanSupplier condition) {
        // Unlike lock(), run() does not count against the lock's bias.
        boolean[] holds = new boolean[1];
        lock.run(() -> holds[0] = condition.getAsBoolean());
        return holds[0];
    }

    /** Returns false if a send is left waiting for room. */
    private boolean transmit(boolean dropIfFull) {
        while (hasQueuedSends()) {
            WorkRequest request = requests.get(requests.finished());
            if (request.length() > SharedChannel.MTU) {
                requests.fail(
                        CompletionStatus.LOCAL_LENGTH,
                        "the datagram has " + request.length() + " bytes, and the MTU is " + SharedChannel.MTU);
                break;
            }
            ScifAddressHandle.SendResult result = request.addressHandle() instanceof ScifAddressHandle handle
                    ? handle.send(request, cursor, qKey, queuePair)
                    : ScifAddressHandle.SendResult.DROPPED;
            if (result == ScifAddressHandle.SendResult.SENT) {
                requests.finishRequest();
            } else if (result == ScifAddressHandle.SendResult.LOCAL_FAULT) {
                requests.fail(CompletionStatus.LOCAL_PROTECTION, SegmentCursor.describeFault(request));
            } else if (result == ScifAddressHandle.SendResult.DROPPED
                    || dropIfFull
                    || requests.dropsBlockedDatagrams()) {
                requests.countDroppedDatagrams(
                        1 + (request.addressHandle() instanceof ScifAddressHandle gone ? gone.takeUnread() : 0));
                requests.finishRequest();
            } else {
                return false;
            }
        }
        return true;
    }
}
