package org.jdapl.internal.scif.queue;

import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.scif.ScifDevice;
import org.jdapl.internal.scif.shm.DoorbellPage;

/**
 * Does the work of an application that is not polling, as an adapter's hardware would. It ticks while any lane is hot,
 * which spares peers a system call, and sleeps without a timer once all are cold.
 */
public final class ScifProgressAgent {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Each tick takes a CPU from a spinning application, so ticks are rarer while it is doing the work itself. */
    private static final long ATTENDED_TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(8);

    private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long SPIN_NANOS =
            Runtime.getRuntime().availableProcessors() > 1 ? TimeUnit.MICROSECONDS.toNanos(30) : 0;
    /** Touching pages afresh costs some hundred microseconds, so a connection keeps its own through shorter rests. */
    private static final long TRIM_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long FOREVER_NANOS = TimeUnit.DAYS.toNanos(1);
    private static final int IDLE_TICKS_BEFORE_SLEEP = 4;

    private final ScifDevice device;
    private final Futex futex = new Futex();
    private final Thread thread;
    private volatile boolean stopped;
    private long lastSweep = System.nanoTime();
    private long lastTrim = lastSweep;

    /** Whether lanes may hold memory that they will want to give back. */
    private boolean trimDue;

    public ScifProgressAgent(ScifDevice device) {
        this.device = device;
        thread = Threads.daemon("scif0-progress", () -> {
            while (!stopped) {
                Log.runLoggingFailure(this::run);
            }
        });
        thread.start();
    }

    public void stop() {
        stopped = true;
        device.doorbellPage.swapProgressState(DoorbellPage.WAKE_UP_PENDING);
        Futex.wake(device.doorbellPage.progressFutex());
        Threads.join(thread);
    }

    private void run() {
        int idleTicks = 0;
        while (true) {
            // The state is set before the visits, so a nudge that comes during them ends the wait at once.
            int state = idleTicks < IDLE_TICKS_BEFORE_SLEEP ? DoorbellPage.POLLING_PERIODICALLY : DoorbellPage.ASLEEP;
            boolean nudged = device.doorbellPage.swapProgressState(state) == DoorbellPage.WAKE_UP_PENDING;
            if (stopped) {
                return;
            }
            ScifCompletionQueue.ProgressResult finding = visitAll(nudged);
            idleTicks = finding == ScifCompletionQueue.ProgressResult.IDLE
                    ? Math.min(idleTicks + 1, IDLE_TICKS_BEFORE_SLEEP)
                    : 0;
            trimDue |= finding != ScifCompletionQueue.ProgressResult.IDLE;
            trimIfDue();
            if (finding == ScifCompletionQueue.ProgressResult.WORKED) {
                workWhileBusy();
            } else if (state == DoorbellPage.POLLING_PERIODICALLY) {
                futex.await(
                        device.doorbellPage.progressFutex(),
                        state,
                        finding == ScifCompletionQueue.ProgressResult.WAITING ? TICK_NANOS : ATTENDED_TICK_NANOS);
            } else if (finding == ScifCompletionQueue.ProgressResult.IDLE) {
                futex.await(device.doorbellPage.progressFutex(), state, trimDue ? TRIM_NANOS : FOREVER_NANOS);
            }
        }
    }

    private void trimIfDue() {
        long now = System.nanoTime();
        if (trimDue && now - lastTrim >= TRIM_NANOS) {
            lastTrim = now;
            trimDue = false;
            for (ScifCompletionQueue queue : device.queues()) {
                trimDue |= queue.trim();
            }
        }
    }

    private void workWhileBusy() {
        long lastWork = System.nanoTime();
        while (!stopped) {
            ScifCompletionQueue.ProgressResult finding =
                    visitAll(device.doorbellPage.swapProgressState(DoorbellPage.BUSY) == DoorbellPage.WAKE_UP_PENDING);
            long now = System.nanoTime();
            if (finding == ScifCompletionQueue.ProgressResult.WORKED) {
                lastWork = now;
            } else if (now - lastWork >= SPIN_NANOS) {
                return;
            }
            Thread.onSpinWait();
        }
    }

    private ScifCompletionQueue.ProgressResult visitAll(boolean insist) {
        long now = System.nanoTime();
        boolean sweep = now - lastSweep >= SWEEP_NANOS;
        if (sweep) {
            lastSweep = now;
        }
        ScifCompletionQueue.ProgressResult most = ScifCompletionQueue.ProgressResult.IDLE;
        for (ScifCompletionQueue queue : device.queues()) {
            ScifCompletionQueue.ProgressResult finding = queue.visit(insist, sweep);
            most = finding.compareTo(most) > 0 ? finding : most;
        }
        return most;
    }
}
