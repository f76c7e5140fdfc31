package org.jdapl.internal.common.core.endpoint;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Futures;

/**
 * Runs the steps that stop, flush or restart one QP, in order and under the control lock. A step runs at once, unless
 * the device is still working on an earlier one. The control thread then runs it later.
 */
final class StepQueue {
    private final Scheduler scheduler;
    private final Queue<Supplier<CompletableFuture<?>>> steps = new ArrayDeque<>(0);
    private CompletableFuture<?> current = Futures.done();
    private boolean running;

    StepQueue(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    void add(Runnable step) {
        addAsync(() -> {
            step.run();
            return Futures.done();
        });
    }

    /** Adds a step that has finished when the future that it returns has completed. */
    void addAsync(Supplier<CompletableFuture<?>> step) {
        assert scheduler.holdsControlLock();
        steps.add(step);
        runDueSteps();
    }

    /** Returns a future that completes when the steps added so far have run. */
    CompletableFuture<Void> drained() {
        CompletableFuture<Void> drained = new CompletableFuture<>();
        add(() -> drained.complete(null));
        return drained;
    }

    private void runDueSteps() {
        assert scheduler.holdsControlLock();
        if (!running) {
            running = true;
            while (current.isDone() && !steps.isEmpty()) {
                // Whoever waits for the later steps must not hang if this one fails.
                Log.runLoggingFailure(this::runNext);
            }
            running = false;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A later step looks at the outcome.
    private void runNext() {
        current = steps.remove().get();
        if (!current.isDone()) {
            current.whenComplete((result, error) -> scheduler.execute(this::runDueSteps));
        }
    }
}
