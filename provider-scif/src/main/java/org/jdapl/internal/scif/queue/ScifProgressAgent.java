package org.jdapl.internal.scif.queue;

import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.concurrent.AdaptiveSpin;
import org.jdapl.internal.common.concurrent.AgentRunner;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.SharedBitSet;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.queue.ScifCompletionQueue.ProgressResult;
import org.jdapl.internal.scif.shm.DoorbellPage;

/**
 * The progress thread, which does the work of an application that is not polling, as an adapter's hardware would. While
 * any channel end is active, the thread polls periodically, which spares peers the system call of a wake-up. Once all
 * ends are idle, it sleeps without a timer. It looks only at the queues that have been marked in the doorbell page, until
 * each is idle again.
 */
public final class ScifProgressAgent {
    private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Each poll takes a CPU from a spinning application, so polls are rarer while the application makes progress. */
    private static final long SLOW_POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(8);

    private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(30);

    /** Faulting pages in again costs some hundred microseconds, so a connection keeps them through shorter pauses. */
    private static final long TRIM_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long FOREVER_NANOS = TimeUnit.DAYS.toNanos(1);
    private static final int IDLE_POLLS_BEFORE_SLEEP = 4;

    private final ScifContext context;
    private final DoorbellPage doorbellPage;
    private final CompletionQueueTable queues;
    private final Futex futex = new Futex();
    private final AgentRunner runner;

    // Only the progress thread uses the fields below.
    private final AdaptiveSpin spin = AdaptiveSpin.ifMultiprocessor(SPIN_NANOS);
    private final IntConsumer watcher = this::watchMarked;

    /** The indexes of the queues that may need this thread. */
    private final BitSet watched = new BitSet(DoorbellPage.MAX_QUEUES);

    private int idlePolls;
    private long lastSweep = System.nanoTime();
    private long lastTrim = lastSweep;

    /** Whether channel ends may hold pages that they will want to free. */
    private boolean trimDue;

    public ScifProgressAgent(ScifContext context, CompletionQueueTable queues) {
        this.context = context;
        doorbellPage = context.doorbellPage();
        this.queues = queues;
        runner = new AgentRunner("scif0-progress", this::doWork, this::wakeUp);
    }

    public void start() {
        runner.start();
    }

    public void stop() {
        runner.stop();
    }

    /** Makes the system call whatever the state was, because a peer could have overwritten the state. */
    private void wakeUp() {
        doorbellPage.swapProgressState(DoorbellPage.WAKE_UP_PENDING);
        Futex.wake(doorbellPage.progressFutex());
    }

    private void doWork() {
        // The state is set before the queues are polled, so a wake-up that comes meanwhile ends the wait at once.
        int state = idlePolls < IDLE_POLLS_BEFORE_SLEEP ? DoorbellPage.POLLING_PERIODICALLY : DoorbellPage.ASLEEP;
        boolean woken = doorbellPage.swapProgressState(state) == DoorbellPage.WAKE_UP_PENDING;
        if (runner.isStopped()) {
            return;
        }
        ProgressResult result = progressAll(woken);
        idlePolls = result == ProgressResult.IDLE ? Math.min(idlePolls + 1, IDLE_POLLS_BEFORE_SLEEP) : 0;
        trimDue |= result != ProgressResult.IDLE;
        trimIfDue();
        if (result == ProgressResult.WORKED) {
            workWhileBusy();
        } else if (state == DoorbellPage.POLLING_PERIODICALLY) {
            sleep(state, result == ProgressResult.WAITING ? POLL_INTERVAL_NANOS : SLOW_POLL_INTERVAL_NANOS);
        } else if (result == ProgressResult.IDLE) {
            sleep(state, trimDue ? TRIM_NANOS : FOREVER_NANOS);
        }
    }

    private void sleep(int state, long nanos) {
        futex.await(doorbellPage.progressFutex(), state, nanos);
    }

    private void trimIfDue() {
        long now = System.nanoTime();
        if (trimDue && now - lastTrim >= TRIM_NANOS) {
            lastTrim = now;
            trimDue = false;
            for (int index = 0; index < queues.indexLimit(); index++) {
                ScifCompletionQueue queue = queues.get(index);
                trimDue |= queue != null && queue.trim();
            }
        }
    }

    private void workWhileBusy() {
        long lastWork = System.nanoTime();
        long allowed = -1;
        while (!runner.isStopped()) {
            ProgressResult result =
                    progressAll(doorbellPage.swapProgressState(DoorbellPage.BUSY) == DoorbellPage.WAKE_UP_PENDING);
            long now = System.nanoTime();
            if (result == ProgressResult.WORKED) {
                spin.succeeded(lastWork, allowed);
                lastWork = now;
                allowed = -1;
            } else {
                allowed = allowed < 0 ? spin.begin() : allowed;
                if (now - lastWork >= allowed) {
                    spin.failed(allowed);
                    return;
                }
            }
            Thread.onSpinWait();
        }
    }

    /** Makes progress on the watched queues, and returns the most urgent of their results. */
    private ProgressResult progressAll(boolean force) {
        long now = System.nanoTime();
        boolean sweep = now - lastSweep >= SWEEP_NANOS;
        if (sweep) {
            lastSweep = now;
        }
        ProgressResult mostUrgent = ProgressResult.IDLE;
        doorbellPage.drainMarks(watcher);
        if (!context.allPeersMarkQueues()) {
            watched.set(0, queues.indexLimit());
        }
        for (int index = watched.nextSetBit(0); index >= 0; index = watched.nextSetBit(index + 1)) {
            ScifCompletionQueue queue = queues.get(index);
            ProgressResult result = queue == null ? ProgressResult.IDLE : queue.progressInBackground(now, force, sweep);
            watched.set(index, result != ProgressResult.IDLE);
            mostUrgent = result.compareTo(mostUrgent) > 0 ? result : mostUrgent;
        }
        return mostUrgent;
    }

    /** Watches all the queues that share one mark. */
    private void watchMarked(int mark) {
        for (int index = mark; index < DoorbellPage.MAX_QUEUES; index += SharedBitSet.COUNT) {
            watched.set(index);
        }
    }
}
