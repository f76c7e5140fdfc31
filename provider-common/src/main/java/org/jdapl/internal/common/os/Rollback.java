package org.jdapl.internal.common.os;

import java.util.ArrayDeque;
import java.util.Deque;

/** Undoes the steps of a set-up in reverse order when it is closed. A step that throws does not stop the others. */
public final class Rollback implements AutoCloseable {
    private final Deque<Runnable> steps = new ArrayDeque<>();

    public void add(Runnable step) {
        steps.push(step);
    }

    /** Marks the set-up as complete, so that {@link #close} undoes nothing. */
    public void commit() {
        steps.clear();
    }

    @Override
    public void close() {
        while (!steps.isEmpty()) {
            try {
                steps.pop().run();
            } catch (RuntimeException | Error first) {
                finishAfter(first);
                throw first;
            }
        }
    }

    private void finishAfter(Throwable first) {
        while (!steps.isEmpty()) {
            try {
                steps.pop().run();
            } catch (RuntimeException | Error later) {
                // The JVM may throw one OutOfMemoryError many times, and nothing can suppress itself.
                if (!later.equals(first)) {
                    first.addSuppressed(later);
                }
            }
        }
    }
}
