package org.jdapl.internal.common.core.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.core.memory.ZoneContext;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.work.WorkRequest;

/**
 * The layer of an endpoint's work queue that follows the endpoint's state. It submits the posted operations to the QP
 * while the queue is open, and otherwise flushes them.
 */
public abstract sealed class SubmittingQueue extends CompletingQueue permits BatchingQueue {
    /** What happens to a post. */
    public enum Mode {
        OPEN,
        REJECTING,
        FLUSHING,
        CLOSED
    }

    @SuppressWarnings("NullAway.Init") // The QP is created from its queues, and is set before the first post.
    QueuePair queuePair;

    Mode mode;

    /** The zone whose memory plain requests may use now. While there is none, it is this queue, which equals no zone. */
    Object plainZone = this;

    boolean readsAllowed;
    boolean bindsAllowed = true;

    SubmittingQueue(QueueOwner endpoint, QueueConfig config, Consumer<String> failureHandler) {
        super(endpoint, config, failureHandler);
        mode = Mode.REJECTING;
        if (receiving ? srq == null : config.isDatagram()) {
            setMode(Mode.OPEN);
        }
    }

    /** Sets the QP that posts go to. The queue keeps a reference of its own, which saves each post a load. */
    public final void setQueuePair(QueuePair next) {
        lock.run(() -> queuePair = next);
    }

    /** Polls the device, and returns the number of operations that are not known to have finished. */
    public final int outstanding() {
        lock.lock();
        try {
            if (mode != Mode.CLOSED) {
                completionQueue().progress();
                if (!receiving && unfinished() > 0) {
                    queuePair.reportAllRequests();
                }
            }
            return unfinished();
        } finally {
            lock.unlock();
        }
    }

    /** Tells whether the oldest request is known to wait for the peer to post a receive. */
    public final boolean waitsForPeersReceive() {
        lock.lock();
        try {
            return mode != Mode.CLOSED && !receiving && unfinished() > 0 && queuePair.waitsForPeersReceive();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public final Optional<String> describeDelay() {
        int unfinished = receiving ? 0 : outstanding();
        if (unfinished == 0) {
            return Optional.empty();
        }
        return Optional.of(endpoint + " has " + unfinished + " requests under way"
                + (waitsForPeersReceive()
                        ? ", and the oldest waits for the peer, which has posted no receive for it"
                        : ""));
    }

    public final void open(boolean withReads, boolean withBinds) {
        lock.run(() -> {
            setMode(Mode.OPEN);
            readsAllowed = withReads;
            bindsAllowed = withBinds;
        });
    }

    /** Rejects new requests, and runs an action under the queue lock when the last request has reached the peer. */
    public final void drain(Runnable action) {
        lock.run(() -> {
            setMode(Mode.REJECTING);
            queuePair.reportAllRequests();
            whenDrained(() -> queuePair.whenDelivered(action));
        });
    }

    /** Rejects later posts, while the QP has yet to stop. */
    public final void rejectPosts(boolean closed) {
        lock.run(() -> setMode(closed ? Mode.CLOSED : Mode.REJECTING));
    }

    /** Flushes what the stopped QP left unfinished, and treats later posts in the given way. */
    public final void flush(Mode next, String reason) {
        lock.run(() -> {
            setMode(next);
            setFlushReason(reason);
            whenDrained(null);
            queueEarlyCompletions();
            flush();
        });
    }

    /** Flushes the queue of a QP that is about to be restarted. Later posts wait for {@link #resume}. */
    public final void flushForRestart(String reason) {
        lock.run(() -> {
            setFlushReason(reason);
            reset();
        });
    }

    /** Submits the posts that came during a restart. This may wait, so the caller holds no lock. */
    public final void resume() {
        lock.run(() -> {
            if (mode == Mode.OPEN) {
                submit();
            }
        });
        awaitReceivesPosted();
    }

    /**
     * Moves the receives of an endpoint that has never been connected to a new, empty queue, and closes this queue. If
     * the receives do not fit, it throws and changes nothing.
     */
    public final void handOver(SubmittingQueue successor) {
        List<WorkRequest> receives = new ArrayList<>();
        lock.run(() -> {
            for (long number = finished(); number < posted(); number++) {
                receives.add(get(number));
            }
            if (receives.size() > successor.depth()
                    || !receives.stream().allMatch(receive -> successor.canTake(receive, config.zone()))) {
                throw new DatException(
                        ReturnType.INVALID_STATE,
                        "the " + unfinished() + " receives posted to " + endpoint
                                + " do not fit the new zone, receiveDepth, maxSegments or shared receive queue");
            }
            forgetUnfinished();
            setMode(Mode.CLOSED);
        });
        // A closed queue never rewrites its slots, so they can be read under the successor's lock alone.
        successor.takeOver(receives);
    }

    private void setMode(Mode next) {
        mode = next;
        plainZone = next == Mode.OPEN && !config.isDatagram() ? config.zone() : this;
    }

    private boolean canTake(WorkRequest receive, ZoneContext zone) {
        return srq == null
                && config.zone() == zone
                && receive.rangeCount() <= config.maxSegments()
                && receive.segmentCount() <= maxSegments();
    }

    private void takeOver(List<WorkRequest> receives) {
        lock.run(() -> {
            for (WorkRequest receive : receives) {
                get(posted()).copyFrom(receive);
                commit();
            }
            submit();
        });
    }

    /** Waits for a slot of a full queue, if the device holds back its sends. Returns false if waiting does not help. */
    public final boolean awaitBlockedSend() {
        assert !lock.isHeldByCurrentThread();
        return hasUnfinishedSuppressedRequest() && queuePair.awaitBlockedSend();
    }

    /** Only such a request frees its slot by finishing. Any other keeps the slot until its event is taken. */
    private boolean hasUnfinishedSuppressedRequest() {
        lock.lock();
        try {
            for (long number = finished(); number < posted(); number++) {
                if (get(number).isSuppressed()) {
                    return true;
                }
            }
            return false;
        } finally {
            lock.unlock();
        }
    }

    /** A datagram that finds no receive is dropped, so a post must not return before the device has the receive. */
    final void awaitReceivesPosted() {
        assert !lock.isHeldByCurrentThread();
        if (receivesDatagrams) {
            queuePair.awaitReceivesPosted();
        }
    }

    final void submit() {
        assert lock.isHeldByCurrentThread();
        if (mode != Mode.OPEN) {
            flush();
        } else if (receiving) {
            queuePair.submitReceives();
        } else {
            queuePair.submitRequests();
        }
    }
}
