package org.jdapl.internal.openib.port;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.TrackingThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Runs calls that may block. The tasks of one key run one at a time and in order, so a key whose calls block occupies
 * only one thread. A thread ends as soon as it has no work.
 */
public final class KeyedExecutor {
    private final TrackingThreadFactory threads;
    private final int maxThreads;

    /** The tasks that have not begun, for each key that is ready or has a task running. */
    @GuardedBy("this")
    private final Map<Object, Queue<Runnable>> tasks = new HashMap<>();

    /** The keys that wait for a thread. */
    @GuardedBy("this")
    private final Queue<Object> ready = new ArrayDeque<>();

    @GuardedBy("this")
    private int running;

    private record Turn(Object key, Runnable task) {}

    public KeyedExecutor(String threadName, int maxThreads) {
        threads = new TrackingThreadFactory(threadName);
        this.maxThreads = maxThreads;
    }

    /** Runs a task soon. This throws, and drops the task, if no thread runs and none can be started. */
    public synchronized void execute(Object key, Runnable task) {
        Queue<Runnable> earlier = tasks.get(key);
        if (earlier != null) {
            earlier.add(task);
            return;
        }
        if (running < Math.min(maxThreads, tasks.size() + 1)) {
            startThread();
        }
        tasks.put(key, new ArrayDeque<>(List.of(task)));
        ready.add(key);
    }

    /** Waits until all tasks have run and the threads have ended, and tells whether they have. */
    public boolean awaitIdle(long nanos) {
        return Backoff.until(() -> !threads.anyOtherIsAlive(), nanos);
    }

    @GuardedBy("this")
    private void startThread() {
        try {
            threads.newThread(this::work).start();
            running++;
        } catch (DatException noThread) {
            if (running == 0) {
                throw noThread;
            }
        }
    }

    private void work() {
        for (Turn turn = next(null); turn != null; turn = next(turn.key())) {
            Log.runLoggingFailure(turn.task());
        }
    }

    /** Ends the turn of one key and begins the next turn. If there is none, the thread must end. */
    private synchronized @Nullable Turn next(@Nullable Object finished) {
        if (finished != null) {
            if (tasksOf(finished).isEmpty()) {
                tasks.remove(finished);
            } else {
                ready.add(finished);
            }
        }
        Object key = ready.poll();
        if (key == null) {
            running--;
            return null;
        }
        return new Turn(key, tasksOf(key).remove());
    }

    @GuardedBy("this")
    private Queue<Runnable> tasksOf(Object key) {
        return Objects.requireNonNull(tasks.get(key));
    }
}
