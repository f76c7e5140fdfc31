package org.jdapl.internal.mcm;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.cm.Scheduler;

/** A scheduler whose time passes only when a test says so. */
final class VirtualClock implements Scheduler {
    private final PriorityQueue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::due).thenComparingLong(Task::order));
    boolean locked = true;
    private long now;
    private long scheduled;

    private record Task(long due, long order, Runnable action) {}

    @Override
    public void execute(Runnable task) {
        schedule(0, task);
    }

    @Override
    public boolean holdsControlLock() {
        return locked;
    }

    @Override
    public Timer schedule(long nanos, Runnable action) {
        Task task = new Task(now + nanos, scheduled++, action);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    long nanos() {
        return now;
    }

    long millis() {
        return TimeUnit.NANOSECONDS.toMillis(now);
    }

    boolean isIdle() {
        return tasks.isEmpty();
    }

    /** Runs what is due now. */
    void runDueTasks() {
        advance(0);
    }

    void advance(long millis) {
        long end = now + TimeUnit.MILLISECONDS.toNanos(millis);
        while (!tasks.isEmpty() && tasks.peek().due() <= end) {
            Task task = tasks.remove();
            now = task.due();
            task.action().run();
        }
        now = end;
    }
}
