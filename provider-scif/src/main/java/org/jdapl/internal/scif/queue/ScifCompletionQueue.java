package org.jdapl.internal.scif.queue;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.concurrent.DoorbellBlock;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.concurrent.SharedBitSet;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.os.NotInlined;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jspecify.annotations.Nullable;

/**
 * Drives the channel ends of its work queues. A poll checks the active ends and one word of the doorbell page, so idle
 * ends cost it nothing. An end becomes active when its peer rings the doorbell or when it has work of its own. It
 * becomes idle again when a thread goes to sleep here, or when a periodic sweep finds it unused.
 */
final class ScifCompletionQueue implements CompletionQueue {
    /** What the progress thread found. A later constant means that the thread should come back sooner. */
    enum ProgressResult {
        IDLE,
        /** The application has been making progress itself. */
        POLLED_BY_APPLICATION,
        /** Nothing moved, but there is something to poll. */
        WAITING,
        WORKED
    }

    private enum Deactivate {
        ALL,
        /** The ends that have not been used since the last sweep. */
        UNUSED,
        /** The ends that wait for the peer in the middle of a transfer. */
        MID_TRANSFER
    }

    /** Several times what a store takes to leave a CPU's store buffer. */
    private static final long ELIDED_FENCE_NANOS = 2000;

    /** An application that has polled this recently is busy with the results, and the progress thread would only get in its way. */
    private static final long POLL_GAP_NANOS = 200_000;

    private final DoorbellPage doorbellPage;
    private final int index;
    private final QueueLock lock;
    private final Consumer<ScifCompletionQueue> onClose;

    /** The address of this queue's {@link DoorbellBlock}. */
    private final long doorbell;

    private final Futex futex = new Futex();
    private final IntConsumer activator = this::activateSource;

    // The lock guards these fields.
    private final List<@Nullable ChannelEnd> ends = new ArrayList<>();
    private final BitSet usedIds = new BitSet();
    private final List<UdSender> blockedSenders = new ArrayList<>(4);
    private ChannelEnd[] active = new ChannelEnd[4];
    private boolean closed;

    // The lock guards these too, but the progress thread also reads them without it, as hints.
    private boolean trimDue;
    private boolean hasBlockedSenders;
    private int activeCount;
    private int asyncRequests;
    private int polls;

    /** The value of {@link #polls} that the progress thread last saw. No other thread uses this field. */
    private int pollsSeen;

    /** When that value last changed. */
    private long pollsSeenNanos = System.nanoTime() - POLL_GAP_NANOS;

    /** Whether something has become active since the progress thread last checked. */
    private volatile boolean activated;

    private volatile boolean sweepDue;

    ScifCompletionQueue(DoorbellPage doorbellPage, int index, QueueLock lock, Consumer<ScifCompletionQueue> onClose) {
        this.doorbellPage = doorbellPage;
        this.index = index;
        this.lock = lock;
        this.onClose = onClose;
        doorbell = doorbellPage.block(index);
        DoorbellBlock.requestAsyncProgress(doorbell, false);
    }

    /** Returns the completion queue that drives a work queue. */
    static ScifCompletionQueue of(WorkQueue work) {
        return (ScifCompletionQueue) work.completionQueue().onDevice();
    }

    @Override
    public QueueLock lock() {
        return lock;
    }

    @Override
    public boolean progress() {
        assert lock.isHeldByCurrentThread();
        polls++;
        boolean moved = Entries.pollActive(this);
        if (sweepDue) {
            moved |= sweep();
        }
        return moved;
    }

    @Override
    public boolean arm() {
        assert lock.isHeldByCurrentThread();
        DoorbellPage.setSleeping(doorbell, true);
        if (DoorbellBlock.hasPending(doorbell)) {
            activatePending();
        }
        if (deactivate(Deactivate.ALL) || (hasBlockedSenders && retryBlockedSenders())) {
            DoorbellPage.setSleeping(doorbell, false);
            return false;
        }
        if (hasBlockedSenders) {
            // No peer rings for a blocked sender, so the progress thread takes over the retries.
            doorbellPage.wakeUpProgressThread();
        }
        return true;
    }

    @Override
    public void sleep(long nanos) {
        futex.await(doorbell, DoorbellBlock.ASLEEP, nanos);
        DoorbellPage.setSleeping(doorbell, false);
    }

    @Override
    public void wake() {
        assert lock.isHeldByCurrentThread();
        // The system call is made whatever the state says, because a peer could have overwritten the state.
        DoorbellPage.setSleeping(doorbell, false);
        Futex.wake(doorbell);
    }

    @Override
    public void requestAsyncProgress(boolean on) {
        assert lock.isHeldByCurrentThread();
        asyncRequests += on ? 1 : -1;
        DoorbellBlock.requestAsyncProgress(doorbell, asyncRequests > 0);
        // An idle end has requested a wake-up already, so only active and pending ends need the thread now.
        VarHandle.fullFence();
        if (on && (needsPolling() || DoorbellBlock.hasPending(doorbell))) {
            doorbellPage.wakeUpProgressThread();
        }
    }

    @Override
    public void close() {
        lock.run(() -> closed = true);
        onClose.accept(this);
    }

    /** Returns the index of this queue in the doorbell page. */
    int index() {
        return index;
    }

    /** Takes the lock, adds an end, and runs an action before the end's first poll. */
    void add(ChannelEnd end, Runnable action) {
        lock.run(() -> {
            end.id = usedIds.nextClearBit(0);
            usedIds.set(end.id);
            if (end.id == ends.size()) {
                ends.add(null);
                active = active.length < ends.size() ? Arrays.copyOf(active, 2 * active.length) : active;
            }
            ends.set(end.id, end);
            action.run();
            // A thread may be asleep on this queue, so the end starts out armed.
            activate(end);
            end.arm();
            end.progress();
        });
    }

    /** Takes the lock, runs an action, and removes an end. */
    void remove(ChannelEnd end, Runnable action) {
        lock.run(() -> {
            action.run();
            removeFromActive(end);
            ends.set(end.id, null);
            usedIds.clear(end.id);
        });
    }

    boolean has(ChannelEnd end) {
        assert lock.isHeldByCurrentThread();
        return ends.get(end.id) == end;
    }

    /** Tells whether a thread sleeps until there are events, either on this queue or through the progress thread. */
    boolean isAwaited() {
        assert lock.isHeldByCurrentThread();
        return asyncRequests > 0 || DoorbellPage.isSleeping(doorbell);
    }

    /**
     * Makes every poll check an end. The end keeps its wake-up request, so a thread that sleeps here is still woken up.
     */
    void activate(ChannelEnd end) {
        assert lock.isHeldByCurrentThread();
        if (markActive(end)) {
            wakeUpProgressThreadIfRequested();
        }
    }

    /** Tells whether the end was idle. */
    private boolean markActive(ChannelEnd end) {
        end.usedSinceSweep = true;
        if (end.activeIndex >= 0) {
            return false;
        }
        addToActive(end);
        return true;
    }

    /** A requester goes first, so that a message does not wait for it on its way to the application. */
    private void addToActive(ChannelEnd end) {
        int place = end instanceof Requester ? 0 : activeCount;
        if (place < activeCount) {
            active[activeCount] = active[place];
            active[place].activeIndex = activeCount;
        }
        active[place] = end;
        end.activeIndex = place;
        activeCount++;
        startPeriodicPoll();
    }

    /** Makes every poll retry a sender, until that sender has no queued sends. */
    void addBlockedSender(UdSender sender) {
        assert lock.isHeldByCurrentThread();
        if (!blockedSenders.contains(sender)) {
            blockedSenders.add(sender);
            hasBlockedSenders = true;
            startPeriodicPoll();
            wakeUpProgressThreadIfRequested();
        }
    }

    void removeBlockedSender(UdSender sender) {
        assert lock.isHeldByCurrentThread();
        blockedSenders.remove(sender);
        hasBlockedSenders = !blockedSenders.isEmpty();
    }

    /**
     * Makes progress on the progress thread, unless the application is doing that itself.
     *
     * @param force whether to poll even if the application has polled since the last call
     * @param sweep whether it is time to deactivate the unused ends
     */
    ProgressResult progressInBackground(long now, boolean force, boolean sweep) {
        boolean wasActivated = activated;
        if (wasActivated) {
            activated = false;
        }
        int seen = polls;
        if (seen != pollsSeen) {
            pollsSeen = seen;
            pollsSeenNanos = now;
        }
        boolean applicationPolled = now - pollsSeenNanos < POLL_GAP_NANOS;
        if (!needsPolling() && !DoorbellBlock.hasPending(doorbell)) {
            return wasActivated ? ProgressResult.POLLED_BY_APPLICATION : ProgressResult.IDLE;
        }
        if (applicationPolled && !force && asyncRequests == 0) {
            if (sweep) {
                sweepDue = true;
            }
            return ProgressResult.POLLED_BY_APPLICATION;
        }
        lock.lock();
        try {
            if (closed) {
                return ProgressResult.IDLE;
            }
            boolean moved = pollActive()
                    || (sweep && sweep())
                    || deactivate(asyncRequests > 0 ? Deactivate.ALL : Deactivate.MID_TRANSFER);
            return moved ? ProgressResult.WORKED : needsPolling() ? ProgressResult.WAITING : ProgressResult.IDLE;
        } finally {
            lock.unlock();
        }
    }

    /** Records that an end has touched pages which it should free once it is no longer in use. */
    void requestTrim(ChannelEnd end) {
        assert lock.isHeldByCurrentThread();
        end.trimDue = true;
        trimDue = true;
    }

    /** Makes the ends free the pages that they no longer use, and tells whether some are left to free later. */
    boolean trim() {
        if (!trimDue) {
            // An end asks for a trim as it becomes idle.
            return activeCount > 0;
        }
        lock.lock();
        try {
            trimDue = false;
            for (int id = 0; id < ends.size() && !closed; id++) {
                ChannelEnd end = ends.get(id);
                if (end != null && end.trimDue) {
                    end.trimDue = end.trim();
                    trimDue |= end.trimDue;
                }
            }
            return trimDue || activeCount > 0;
        } finally {
            lock.unlock();
        }
    }

    private boolean needsPolling() {
        return activeCount > 0 || hasBlockedSenders;
    }

    private void startPeriodicPoll() {
        activated = true;
        doorbellPage.startPeriodicPoll(index);
    }

    /** No application polls a queue that has asked for the progress thread, so new work must not wait for the next period. */
    private void wakeUpProgressThreadIfRequested() {
        if (asyncRequests > 0) {
            doorbellPage.wakeUpProgressThread();
        }
    }

    private boolean pollActive() {
        if (DoorbellBlock.hasPending(doorbell)) {
            activatePending();
        }
        boolean moved = false;
        for (int i = 0; i < activeCount; i++) {
            // With three kinds of end the call would be megamorphic, and the JIT would inline none of them.
            ChannelEnd end = active[i];
            if (end instanceof Responder responder) {
                moved |= !responder.isBackingOff() && responder.progress();
            } else if (end instanceof Requester requester) {
                moved |= requester.progress();
            } else {
                moved |= end.progress();
            }
        }
        // The senders go last, because a receiver on this queue may just have made room for them.
        if (hasBlockedSenders) {
            moved |= retryBlockedSenders();
        }
        return moved;
    }

    private boolean retryBlockedSenders() {
        boolean moved = false;
        for (int i = blockedSenders.size() - 1; i >= 0; i--) {
            UdSender sender = blockedSenders.get(i);
            moved |= sender.retry();
            if (!sender.hasQueuedSends()) {
                removeBlockedSender(sender);
            }
        }
        return moved;
    }

    private void activatePending() {
        DoorbellBlock.drainPending(doorbell, activator);
    }

    /** Activates all the ends that share one bit of the doorbell's pending set. */
    private void activateSource(int source) {
        for (int id = source; id < ends.size(); id += SharedBitSet.COUNT) {
            ChannelEnd end = ends.get(id);
            if (end != null) {
                // The caller is about to poll the end, and the peer has done any wake-up.
                markActive(end);
            }
        }
    }

    private boolean sweep() {
        sweepDue = false;
        boolean moved = deactivate(Deactivate.UNUSED);
        for (int i = 0; i < activeCount; i++) {
            active[i].usedSinceSweep = false;
        }
        return moved;
    }

    /**
     * Arms some ends and makes them idle. An end that turns out to have work stays active, and the result is then true.
     */
    private boolean deactivate(Deactivate which) {
        boolean fenceElided = false;
        for (int i = 0; i < activeCount; i++) {
            ChannelEnd end = active[i];
            end.deactivating =
                    which == Deactivate.ALL || (which == Deactivate.UNUSED ? !end.usedSinceSweep : end.isMidTransfer());
            fenceElided |= end.deactivating && end.arm();
        }
        if (fenceElided) {
            spinForElidedFence();
        }
        boolean moved = false;
        for (int i = activeCount - 1; i >= 0; i--) {
            ChannelEnd end = active[i];
            if (end.deactivating && end.progress()) {
                moved = true;
            } else if (end.deactivating) {
                removeFromActive(end);
                end.deactivated();
            }
        }
        return moved;
    }

    /** Gives the last publish of a peer that elides its fence the time to become visible. */
    private static void spinForElidedFence() {
        long start = System.nanoTime();
        while (System.nanoTime() - start < ELIDED_FENCE_NANOS) {
            Thread.onSpinWait();
        }
    }

    @SuppressWarnings("NullAway") // The elements past the count are null.
    private void removeFromActive(ChannelEnd end) {
        end.flushDoorbell();
        if (end.activeIndex >= 0) {
            ChannelEnd last = active[--activeCount];
            active[end.activeIndex] = last;
            last.activeIndex = end.activeIndex;
            active[activeCount] = null;
            end.activeIndex = -1;
        }
    }

    /** The ways into the hot code. See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class Entries extends NotInlined {
        static boolean pollActive(ScifCompletionQueue queue) {
            return queue.pollActive();
        }
    }
}
