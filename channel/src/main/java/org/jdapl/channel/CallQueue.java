package org.jdapl.channel;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jdapl.internal.channel.endpoint.NetworkContext;
import org.jdapl.internal.channel.wait.WaitCondition;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.common.os.Futures;
import org.jspecify.annotations.Nullable;

/**
 * The asynchronous calls of one direction of a channel, in order. The first is tried at once, and again on the network's task
 * thread after each signal. Futures always complete on the thread for futures, so a callback that makes the next call does not
 * recurse.
 */
final class CallQueue {
    static final int MAX_CALLS = 1 << 16;

    private final NetworkContext context;
    private final WaitCondition condition;
    private final BooleanSupplier unblocked;
    private final Runnable watcher = this::retrySoon;
    private final AtomicBoolean retryQueued = new AtomicBoolean();

    @GuardedBy("this")
    private final Queue<QueuedCall<?>> calls = new ArrayDeque<>(0);

    /** Completes when the last call has left. It is null unless a call has had to wait. */
    @GuardedBy("this")
    private @Nullable CompletableFuture<Void> emptied;

    @GuardedBy("this")
    private @Nullable Future<?> timer;

    @GuardedBy("this")
    private boolean closed;

    private volatile boolean waiting;

    /** @param unblocked tells whether the first call could go on. If not, a signal of the condition will follow */
    CallQueue(NetworkContext context, WaitCondition condition, BooleanSupplier unblocked) {
        this.context = context;
        this.condition = condition;
        this.unblocked = unblocked;
    }

    boolean isEmpty() {
        return !waiting;
    }

    synchronized <T extends @Nullable Object> CompletableFuture<T> submit(QueuedCall<T> call) {
        if (calls.size() == MAX_CALLS) {
            // Only the first call can have begun, and it leaves by itself.
            QueuedCall<?> first = calls.element();
            calls.removeIf(other -> other != first && other.isWithdrawn());
        }
        if (calls.size() == MAX_CALLS) {
            throw new IllegalStateException(
                    MAX_CALLS + " asynchronous calls are waiting on this channel; wait for some of their futures");
        }
        if (closed) {
            call.fail(new ClosedChannelException());
        }
        calls.add(call);
        if (calls.size() == 1) {
            advance(false);
        }
        return call;
    }

    /** Returns a future that completes when no call waits. */
    synchronized CompletableFuture<Void> emptied() {
        return emptied == null ? Futures.done() : emptied;
    }

    /** Fails the calls that wait, and all later ones. */
    synchronized void close() {
        closed = true;
        calls.forEach(call -> call.fail(new ClosedChannelException()));
        advance(true);
    }

    void retryNow() {
        advance(false);
    }

    void retrySoon() {
        if (retryQueued.compareAndSet(false, true)) {
            context.tasks().execute(() -> {
                retryQueued.set(false);
                advance(false);
            });
        }
    }

    /** @param settled whether a peer that elides its fence has had the time for its last publish to show */
    private synchronized void advance(boolean settled) {
        for (QueuedCall<?> call = calls.peek(); call != null; call = calls.peek()) {
            if (!call.tryDecide()) {
                startWaiting();
                boolean unsure = condition.requestSignal();
                if (!call.tryDecide()) {
                    // If the call is not blocked, it has just missed its chance, or another reader is in its way.
                    if ((unsure && !settled) || unblocked.getAsBoolean()) {
                        lookAgainLater();
                    }
                    return;
                }
            }
            calls.remove();
            call.release();
            context.callbacks().execute(call::publish);
        }
        stopWaiting();
    }

    @GuardedBy("this")
    private void lookAgainLater() {
        if (timer != null) {
            timer.cancel(false);
        }
        timer = context.tasks().schedule(WakeUpRequest.SETTLE_NANOS, () -> advance(true));
    }

    @GuardedBy("this")
    private void startWaiting() {
        if (emptied == null) {
            emptied = new CompletableFuture<>();
            waiting = true;
            condition.addWatcher(watcher);
            context.progress().addFollower();
        }
    }

    @GuardedBy("this")
    private void stopWaiting() {
        if (emptied != null) {
            context.progress().removeFollower();
            condition.removeWatcher(watcher);
            waiting = false;
            emptied.complete(null);
            emptied = null;
            // A blocking call may be waiting behind the queue.
            condition.signal();
        }
    }
}
