package org.jdapl.internal.scif.queue;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Backoff;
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

    private final WorkQueue requests;
    private final ScifCompletionQueue queue;
    private final QueueLock lock;
    private final int qKey;
    private final int queuePair;
    private final SegmentCursor cursor = new SegmentCursor();
    private volatile boolean stopped;

    UdSender(WorkQueue requests, int qKey, int queuePair) {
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
     * Finishes the queued sends, and starts no more. The last datagrams often tell a peer why this side is leaving, so
     * they get a limited time to find room. After that, a full ring must not hold back the datagrams to other peers.
     */
    void stop() {
        Backoff.until(() -> check(() -> transmit(false)), WAIT_TIMEOUT_NANOS);
        lock.run(() -> {
            transmit(true);
            stopped = true;
            queue.removeBlockedSender(this);
        });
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
        stopped = false;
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
                requests.fail(CompletionStatus.LOCAL_LENGTH);
                break;
            }
            ScifAddressHandle.SendResult result = request.addressHandle() instanceof ScifAddressHandle handle
                    ? handle.send(request, cursor, qKey, queuePair)
                    : ScifAddressHandle.SendResult.FINISHED;
            if (result == ScifAddressHandle.SendResult.LOCAL_FAULT) {
                requests.fail(CompletionStatus.LOCAL_PROTECTION);
            } else if (result == ScifAddressHandle.SendResult.FINISHED || dropIfFull) {
                requests.finishRequest();
            } else {
                return false;
            }
        }
        return true;
    }
}
