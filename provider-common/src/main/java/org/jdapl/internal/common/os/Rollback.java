package org.jdapl.internal.common.os;

import java.util.ArrayDeque;
import java.util.Deque;

/** Takes back the steps of a set-up, last step first. A step that throws does not stop the others. */
public final class Rollback implements AutoCloseable {
    private final Deque<Runnable> steps = new ArrayDeque<>();

    public void add(Runnable step) {
        steps.push(step);
    }

    /** Declares the set-up a success, so that nothing is taken back. */
    public void commit() {
        steps.clear();
    }

    @Override
    public void close() {
        RuntimeException first = null;
        while (!steps.isEmpty()) {
            try {
                steps.pop().run();
            } catch (RuntimeException e) {
                if (first == null) {
                    first = e;
                } else {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
