package org.jdapl.messaging;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jdapl.internal.common.os.VarHandles;
import org.jspecify.annotations.Nullable;

/**
 * An operation and its future. A thread that waits for the future does the messenger's work meanwhile.
 *
 * <p>The future ends in two steps. First its outcome is <em>decided</em>, either by the messenger or by the application,
 * which may cancel the future. Only one of them can win, so a cancellation never loses a message. Then the outcome is
 * <em>published</em>, which runs the application's callbacks, and so may have to wait for the messenger's thread.
 */
abstract class MessengerFuture<T> extends CompletableFuture<T> implements LoopCommand, CompletionOrder.Item {
    private static final VarHandle OUTCOME = VarHandles.handle(MethodHandles.lookup(), "outcome", Object.class);
    private static final VarHandle FOLLOWED = VarHandles.handle(MethodHandles.lookup(), "followed", boolean.class);

    /** The outcomes that are neither a value nor a failure. */
    private enum Marker {
        NO_VALUE,
        WITHDRAWN
    }

    final MessengerLoop loop;

    /** Links the operations that the loop has begun and not published. */
    final ListNode<MessengerFuture<?>> unfinished = new ListNode<>(this);

    private volatile @Nullable Object outcome;

    /** Whether a thread sleeps on this future, and counts as a follower. */
    private volatile boolean followed;

    private volatile boolean callbackAttached;

    /** The thread that waits for this future as the leader. */
    private volatile @Nullable Thread leader;

    /** Completing this stops the timer of {@link #orTimeout}. */
    private volatile @Nullable CompletableFuture<Void> timeout;

    MessengerFuture(MessengerLoop loop) {
        this.loop = loop;
    }

    /** Begins the operation, under the messenger's lock. */
    abstract void begin();

    /** Is called on the application's thread that has ended this future itself. */
    void onWithdrawn() {}

    @Override
    public final void run() {
        loop.completions.track(this);
        begin();
    }

    @Override
    public void abort(MessagingException cause) {
        if (loop.hasEnded()) {
            decide(cause);
            publish();
        } else {
            fail(cause);
        }
    }

    /** Returns false if the application has ended this future first. The caller holds the messenger's lock. */
    final boolean succeed(@Nullable T value) {
        return settle(value == null ? Marker.NO_VALUE : value);
    }

    /** The caller holds the messenger's lock. */
    final void fail(MessagingException cause) {
        settle(cause);
    }

    final boolean isDecided() {
        return outcome != null || isDone();
    }

    final boolean decide(Object result) {
        return !isDone() && OUTCOME.compareAndSet(this, null, result);
    }

    /** Asks for a wake-up of the leader, which is this thread, when this future is done. Returns false if it is done. */
    final boolean noteLeader() {
        if (leader != Thread.currentThread() && !isDone()) {
            leader = Thread.currentThread();
        }
        return !isDone();
    }

    /** A follower is a dependent too, but any thread may wake it up. */
    @Override
    public final boolean hasCallbacks() {
        return callbackAttached || getNumberOfDependents() > (followed ? 1 : 0);
    }

    @Override
    @SuppressWarnings("unchecked") // Any other outcome has come from succeed.
    public final void publish() {
        Object result = outcome;
        if (result instanceof MessagingException failure) {
            super.completeExceptionally(failure);
        } else if (result != Marker.WITHDRAWN && result != null) {
            super.complete(result == Marker.NO_VALUE ? null : (T) result);
        }
        afterCompletion();
    }

    @Override
    public final T join() {
        try {
            loop.callers.workUntilDone(this, Long.MAX_VALUE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        follow();
        return super.join();
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        loop.callers.workUntilDone(this, Long.MAX_VALUE);
        follow();
        try {
            return super.get();
        } finally {
            stopFollowing();
        }
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long left = loop.callers.workUntilDone(this, unit.toNanos(timeout));
        if (left > 0) {
            follow();
        }
        try {
            return super.get(left, TimeUnit.NANOSECONDS);
        } finally {
            stopFollowing();
        }
    }

    @Override
    public final boolean cancel(boolean mayInterruptIfRunning) {
        return withdraw(() -> super.cancel(mayInterruptIfRunning));
    }

    @Override
    public final boolean complete(T value) {
        return withdraw(() -> super.complete(value));
    }

    @Override
    public final boolean completeExceptionally(Throwable failure) {
        Objects.requireNonNull(failure, "failure");
        return withdraw(() -> super.completeExceptionally(failure));
    }

    /** The JDK would stop its timer by a callback on this future, which only the messenger's thread could run. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The timer's failure goes to this future.
    public final CompletableFuture<T> orTimeout(long delay, TimeUnit unit) {
        if (timeout != null) {
            return super.orTimeout(delay, unit);
        }
        CompletableFuture<Void> timer = new CompletableFuture<>();
        timer.whenComplete((unused, expiry) -> {
            if (expiry != null) {
                completeExceptionally(expiry);
            }
        });
        timeout = timer.orTimeout(delay, unit);
        if (isDone()) {
            timer.complete(null);
        }
        return this;
    }

    /** The JDK calls this before it attaches a callback, unless that comes by way of another future, as in {@code allOf}. */
    @Override
    public final <U> CompletableFuture<U> newIncompleteFuture() {
        if (!isDone()) {
            callbackAttached = true;
            loop.leadership.callOwnThread();
        }
        return new CompletableFuture<>();
    }

    private boolean settle(Object result) {
        boolean decided = decide(result);
        if (decided) {
            loop.completions.add(this);
        } else {
            unfinished.unlink();
        }
        return decided;
    }

    private boolean withdraw(BooleanSupplier completion) {
        if (decide(Marker.WITHDRAWN)) {
            onWithdrawn();
        } else {
            publish();
        }
        boolean result = completion.getAsBoolean();
        afterCompletion();
        return result;
    }

    private void afterCompletion() {
        stopFollowing();
        Thread waiting = leader;
        if (waiting != null && waiting != Thread.currentThread()) {
            loop.leadership.wakeUpLeader();
        }
        CompletableFuture<Void> timer = timeout;
        if (timer != null) {
            timer.complete(null);
        }
    }

    private void follow() {
        if (!isDone() && FOLLOWED.compareAndSet(this, false, true)) {
            loop.leadership.addFollower();
            if (isDone()) {
                stopFollowing();
            }
        }
    }

    /** The completing thread calls this too, or it would go on leading for a follower that has yet to wake up. */
    private void stopFollowing() {
        if (followed && FOLLOWED.compareAndSet(this, true, false)) {
            loop.leadership.removeFollower();
        }
    }
}
