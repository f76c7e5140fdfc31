package org.jdapl.internal.common.cm.wire;

import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jdapl.internal.common.cm.Scheduler;

/** A scheduler whose tasks the test runs. A timer is due at once. */
final class Tasks implements Scheduler {
    final BlockingQueue<Runnable> ready = new LinkedBlockingQueue<>();

    @Override
    public void execute(Runnable task) {
        ready.add(task);
    }

    @Override
    public Timer schedule(long nanos, Runnable task) {
        ready.add(task);
        return () -> ready.remove(task);
    }

    @Override
    public boolean holdsControlLock() {
        return true;
    }

    void runAll() {
        until(ready::isEmpty);
    }

    void until(BooleanSupplier done) {
        try {
            while (!done.getAsBoolean()) {
                Objects.requireNonNull(ready.poll(30, TimeUnit.SECONDS), "no task came")
                        .run();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
