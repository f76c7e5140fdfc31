package org.jdapl.internal.common.os;

import java.util.ArrayDeque;
import java.util.Deque;

/** Takes back the steps of a set-up that fails half way, last step first. */
public final class Undo implements AutoCloseable {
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
        while (!steps.isEmpty()) {
            steps.pop().run();
        }
    }
}
