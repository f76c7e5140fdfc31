package org.jdapl.tests.support;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.fail;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** A task on a thread of its own. */
public final class Background<T> {
    private static final int SIGHTINGS_OF_SLEEP = 5;

    private final FutureTask<T> task;
    private final Thread thread;
    private volatile Path kernelTask;

    private Background(Callable<T> body) {
        task = new FutureTask<>(() -> {
            kernelTask = Path.of("/proc/thread-self").toRealPath();
            return body.call();
        });
        thread = new Thread(task, "test-background");
        thread.setDaemon(true);
    }

    /** Starts a task that has a result. */
    public static <T> Background<T> call(Callable<T> body) {
        Background<T> background = new Background<>(body);
        background.thread.start();
        return background;
    }

    /** Starts a task that has no result. */
    public static Background<Void> run(Runnable body) {
        return call(() -> {
            body.run();
            return null;
        });
    }

    /** Starts a task that calls an {@code await} method, and returns once the kernel has put it to sleep there. */
    public static <T> Background<T> asleepIn(Callable<T> body) {
        return asleep(body, Background::isInAwait);
    }

    /**
     * Starts a task that waits for a messenger's future, and returns once it sleeps. It sleeps in the device if it takes
     * the messenger's events itself, and on the future if the messenger's thread has kept that job.
     */
    public static <T> Background<T> asleepForFuture(Callable<T> body) {
        return asleep(body, methods -> isInAwait(methods) || methods.contains("waitingGet"));
    }

    /** Starts a task, and returns once it sleeps in a {@code lock} method. */
    public static <T> Background<T> queuedIn(Callable<T> body) {
        return asleep(body, methods -> methods.contains("lock"));
    }

    private static boolean isInAwait(List<String> methods) {
        // A thread that sleeps for a lock, whose holder has lost its CPU, has yet to begin its wait.
        return methods.contains("await") && !methods.contains("lock");
    }

    private static <T> Background<T> asleep(Callable<T> body, Predicate<List<String>> place) {
        Background<T> waiter = call(body);
        // One sighting could be a short stop on the way, such as for a lock.
        AtomicInteger sightings = new AtomicInteger();
        until("the waiter sleeps", () -> {
            if (waiter.task.isDone()) {
                fail("the wait ended early, with " + waiter.result());
            }
            LockSupport.parkNanos(500_000);
            boolean asleep =
                    waiter.kernelTask != null && Proc.state(waiter.kernelTask) == 'S' && place.test(waiter.methods());
            return sightings.updateAndGet(count -> asleep ? count + 1 : 0) == SIGHTINGS_OF_SLEEP;
        });
        return waiter;
    }

    /** Waits for the result, or throws what the task threw. */
    public T result() {
        return result(TIMEOUT);
    }

    /** Waits for the result. After the limit it fails with the place where the task is stuck. */
    public T result(Duration limit) {
        try {
            return task.get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw unchecked(e.getCause());
        } catch (InterruptedException | TimeoutException e) {
            AssertionError stuck = new AssertionError("still here after " + limit.toSeconds() + " s", e);
            stuck.setStackTrace(thread.getStackTrace());
            thread.interrupt();
            throw stuck;
        }
    }

    public boolean isDone() {
        return task.isDone();
    }

    public void interrupt() {
        thread.interrupt();
    }

    /** Passes a failure on as it is, where the compiler allows that. */
    static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException runtime ? runtime : new IllegalStateException(failure);
    }

    private List<String> methods() {
        return Arrays.stream(thread.getStackTrace())
                .map(StackTraceElement::getMethodName)
                .toList();
    }
}
