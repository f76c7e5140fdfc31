package org.jdapl.internal.scif.queue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.concurrent.SharedBitSet;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.scif.ScifDevice;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jspecify.annotations.Nullable;

/** Drives lanes. A poll looks at the hot ones and at one word of the bell, so idle lanes cost it nothing. */
public final class ScifCompletionQueue implements CompletionQueue {
    /** What the progress thread found, in order of how soon it should come back. */
    enum ProgressResult {
        IDLE,
        ATTENDED,
        WAITING,
        WORKED
    }

    /** Several times what a store takes to leave a CPU. */
    private static final long LINGER_NANOS = 2000;

    public final int index;

    private final ScifDevice device;
    private final QueueLock lock;
    private final long doorbellPage;
    private final Futex futex = new Futex();
    private final List<@Nullable ChannelEnd> lanes = new ArrayList<>();
    private final BitSet usedIds = new BitSet();
    private final IntConsumer heater = this::heatLanesOf;
    private ChannelEnd[] hot = new ChannelEnd[4];
    private boolean closed;

    // The progress thread reads these four without the lock, as hints.
    private boolean untrimmed;
    private int hotCount;
    private int watchers;
    private int polls;

    private int pollsAtLastVisit;
    private volatile boolean heated;
    private volatile boolean sweepDue;

    public ScifCompletionQueue(ScifDevice device, int index, QueueLock lock) {
        this.device = device;
        this.index = index;
        this.lock = lock;
        doorbellPage = device.doorbellPage.block(index);
        DoorbellPage.setWatched(doorbellPage, false);
    }

    @Override
    public QueueLock lock() {
        return lock;
    }

    @Override
    public boolean progress() {
        polls++;
        boolean moved = driveLanes();
        if (sweepDue && !moved) {
            return sweep();
        }
        return moved;
    }

    @Override
    public boolean arm() {
        DoorbellPage.setSleeping(doorbellPage, true);
        if (DoorbellPage.wasRung(doorbellPage)) {
            heatRungLanes();
        }
        if (cool(true, false)) {
            DoorbellPage.setSleeping(doorbellPage, false);
            return false;
        }
        return true;
    }

    @Override
    public void sleep(long nanos) {
        futex.await(doorbellPage, 1, nanos);
        DoorbellPage.setSleeping(doorbellPage, false);
    }

    @Override
    public void wake() {
        // Not by way of the flag, which a peer could have spoilt.
        DoorbellPage.setSleeping(doorbellPage, false);
        Futex.wake(doorbellPage);
    }

    @Override
    public void requestAsyncProgress(boolean on) {
        watchers += on ? 1 : -1;
        DoorbellPage.setWatched(doorbellPage, watchers > 0);
        if (on) {
            device.doorbellPage.wakeUpProgressThread();
        }
    }

    @Override
    public void close() {
        lock.run(() -> closed = true);
        device.remove(this);
    }

    /** Adds a lane, and takes a first step with the lock. */
    void add(ChannelEnd end, Runnable firstStep) {
        lock.run(() -> {
            end.id = usedIds.nextClearBit(0);
            usedIds.set(end.id);
            if (end.id == lanes.size()) {
                lanes.add(null);
                hot = hot.length < lanes.size() ? Arrays.copyOf(hot, 2 * hot.length) : hot;
            }
            lanes.set(end.id, end);
            firstStep.run();
            // A thread may be asleep here, so the lane starts out armed.
            activate(end);
            end.arm();
            end.progress();
        });
    }

    /** Takes a last step with the lock, and removes a lane. */
    void remove(ChannelEnd end, Runnable lastStep) {
        lock.run(() -> {
            lastStep.run();
            unlist(end);
            lanes.set(end.id, null);
            usedIds.clear(end.id);
        });
    }

    /** With the lock. */
    boolean has(ChannelEnd end) {
        return lanes.get(end.id) == end;
    }

    /** With the lock: tells whether a thread sleeps until there are events, here or by way of the progress thread. */
    boolean isAwaited() {
        return watchers > 0 || DoorbellPage.isSleeping(doorbellPage);
    }

    /**
     * With the lock: has polls and ticks look at a lane. Its token stays, so a thread that is asleep here is still rung.
     */
    void activate(ChannelEnd end) {
        end.usedSinceSweep = true;
        if (end.activeIndex < 0) {
            end.activeIndex = hotCount;
            hot[hotCount++] = end;
            heated = true;
            device.doorbellPage.startPeriodicPoll();
        }
    }

    /**
     * Does, on the progress thread, what the application is not doing.
     *
     * @param insist whether to look even if the application has polled since the last visit
     * @param sweep whether it is time to cool the lanes that have been idle
     */
    ProgressResult visit(boolean insist, boolean sweep) {
        boolean wasHeated = heated;
        if (wasHeated) {
            heated = false;
        }
        int seen = polls;
        boolean attended = seen != pollsAtLastVisit;
        pollsAtLastVisit = seen;
        if (hotCount == 0 && !DoorbellPage.wasRung(doorbellPage)) {
            return wasHeated ? ProgressResult.ATTENDED : ProgressResult.IDLE;
        }
        if (attended && !insist && watchers == 0) {
            if (sweep) {
                sweepDue = true;
            }
            return ProgressResult.ATTENDED;
        }
        lock.lock();
        try {
            if (closed) {
                return ProgressResult.IDLE;
            }
            boolean moved = driveLanes() || (sweep && sweep()) || cool(watchers > 0, false);
            return moved ? ProgressResult.WORKED : hotCount > 0 ? ProgressResult.WAITING : ProgressResult.IDLE;
        } finally {
            lock.unlock();
        }
    }

    /** With the lock: hears that a lane has touched memory that it should give back once it rests. */
    void needsTrim() {
        untrimmed = true;
    }

    /** On the progress thread: has lanes give back what they no longer use, and tells whether to come again. */
    boolean trim() {
        if (!untrimmed) {
            return false;
        }
        lock.lock();
        try {
            untrimmed = false;
            for (int id = 0; id < lanes.size() && !closed; id++) {
                ChannelEnd end = lanes.get(id);
                untrimmed |= end != null && end.trim();
            }
            return untrimmed;
        } finally {
            lock.unlock();
        }
    }

    private boolean driveLanes() {
        if (DoorbellPage.wasRung(doorbellPage)) {
            heatRungLanes();
        }
        boolean moved = false;
        for (int i = 0; i < hotCount; i++) {
            // With three kinds of lane the JIT would inline none of them by itself.
            ChannelEnd end = hot[i];
            if (end instanceof Responder responder) {
                moved |= responder.poll();
            } else if (end instanceof Requester requester) {
                moved |= requester.progress();
            } else {
                moved |= end.progress();
            }
        }
        return moved;
    }

    private void heatRungLanes() {
        DoorbellPage.takeRung(doorbellPage, heater);
    }

    private void heatLanesOf(int mark) {
        for (int id = mark; id < lanes.size(); id += SharedBitSet.COUNT) {
            ChannelEnd end = lanes.get(id);
            if (end != null) {
                activate(end);
            }
        }
    }

    private boolean sweep() {
        sweepDue = false;
        boolean moved = cool(false, true);
        for (int i = 0; i < hotCount; i++) {
            hot[i].usedSinceSweep = false;
        }
        return moved;
    }

    /**
     * Cools all lanes, or the idle ones, or else those that wait for the peer in mid-transfer. Tells whether one of them
     * turned out to have work.
     */
    private boolean cool(boolean all, boolean idle) {
        boolean hastyPeer = false;
        for (int i = 0; i < hotCount; i++) {
            ChannelEnd end = hot[i];
            end.deactivating = all || (idle ? !end.usedSinceSweep : end.isMidTransfer());
            hastyPeer |= end.deactivating && end.arm();
        }
        if (hastyPeer) {
            linger();
        }
        boolean moved = false;
        for (int i = hotCount - 1; i >= 0; i--) {
            ChannelEnd end = hot[i];
            if (end.deactivating && end.progress()) {
                moved = true;
            } else if (end.deactivating) {
                unlist(end);
                end.deactivated();
            }
        }
        return moved;
    }

    private static void linger() {
        long start = System.nanoTime();
        while (System.nanoTime() - start < LINGER_NANOS) {
            Thread.onSpinWait();
        }
    }

    @SuppressWarnings("NullAway") // Places past the count are empty.
    private void unlist(ChannelEnd end) {
        end.flushDoorbell();
        if (end.activeIndex >= 0) {
            ChannelEnd last = hot[--hotCount];
            hot[end.activeIndex] = last;
            last.activeIndex = end.activeIndex;
            hot[hotCount] = null;
            end.activeIndex = -1;
        }
    }
}
