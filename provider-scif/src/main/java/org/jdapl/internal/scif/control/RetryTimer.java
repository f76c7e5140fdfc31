package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.io.EpollLoop;
import org.jspecify.annotations.Nullable;

/** Repeats steps on the socket thread until each has finished, so that no thread has to wait for another process. */
public final class RetryTimer {
    private static final long NANOS_PER_MILLI = TimeUnit.MILLISECONDS.toNanos(1);

    private final EpollLoop loop;

    @GuardedBy("this")
    private final Queue<Retry> retries = new PriorityQueue<>((a, b) -> Long.signum(a.due() - b.due()));

    private record Retry(BooleanSupplier step, long due, int millis, int longestMillis) {}

    RetryTimer(EpollLoop loop) {
        this.loop = loop;
    }

    /**
     * Runs a step after a pause, with no lock held, until the step returns true. The pause doubles each time, up to the
     * longest. This method may be called under any monitor.
     */
    public synchronized void repeat(int millis, int longestMillis, BooleanSupplier step) {
        long due = System.nanoTime() + millis * NANOS_PER_MILLI;
        retries.add(new Retry(step, due, millis, longestMillis));
        if (retries.element().due() == due) {
            schedule();
        }
    }

    private void runDue() {
        long now = System.nanoTime();
        for (Retry retry = takeDue(now); retry != null; retry = takeDue(now)) {
            Retry due = retry;
            Log.runLoggingFailure(() -> {
                if (!due.step().getAsBoolean()) {
                    repeat(Math.min(2 * due.millis(), due.longestMillis()), due.longestMillis(), due.step());
                }
            });
        }
        schedule();
    }

    private synchronized @Nullable Retry takeDue(long now) {
        return retries.isEmpty() || retries.element().due() - now > 0 ? null : retries.remove();
    }

    private synchronized void schedule() {
        if (retries.isEmpty()) {
            loop.cancelPeriodic();
        } else {
            long nanos = Math.max(0, retries.element().due() - System.nanoTime());
            loop.schedulePeriodic((int) (nanos / NANOS_PER_MILLI) + 1, this::runDue);
        }
    }
}
