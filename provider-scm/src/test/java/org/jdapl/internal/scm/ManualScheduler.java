package org.jdapl.internal.scm;

import static org.testng.Assert.assertNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jdapl.internal.common.cm.Scheduler;

/** A scheduler that runs on the test's thread, with a clock that only the test moves. */
final class ManualScheduler implements Scheduler {
    private final BlockingQueue<Runnable> ready = new LinkedBlockingQueue<>();
    private final Map<Runnable, Long> timers = new LinkedHashMap<>();
    private long now;

    @Override
    public void execute(Runnable task) {
        ready.add(task);
    }

    @Override
    public boolean holdsControlLock() {
        return true;
    }

    @Override
    public Timer schedule(long nanos, Runnable task) {
        assertNull(timers.put(task, now + nanos), "a task is scheduled twice");
        return () -> timers.remove(task);
    }

    /** Waits for one socket to be ready, and runs the CM's task for it. */
    void next() {
        try {
            Objects.requireNonNull(ready.poll(20, TimeUnit.SECONDS), "no socket became ready")
                    .run();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    void until(BooleanSupplier done) {
        for (advance(0); !done.getAsBoolean(); advance(0)) {
            next();
        }
    }

    void advance(long millis) {
        now += TimeUnit.MILLISECONDS.toNanos(millis);
        for (Runnable task : List.copyOf(timers.keySet())) {
            if (timers.getOrDefault(task, Long.MAX_VALUE) <= now) {
                timers.remove(task);
                task.run();
            }
        }
    }

    int timers() {
        return timers.size();
    }
}
