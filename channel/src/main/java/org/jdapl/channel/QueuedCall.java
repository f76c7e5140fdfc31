package org.jdapl.channel;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The future of a send or a receive that waits in a {@link CallQueue}. Either the call takes effect or the application ends the
 * future, by a cancel or a timeout, and never both. So a receive that times out takes no message with it.
 */
abstract class QueuedCall<T extends @Nullable Object> extends CompletableFuture<T> {
    private final Runnable onWithdrawn;

    @GuardedBy("this")
    private boolean decided;

    private volatile boolean withdrawn;
    private volatile @Nullable T result;
    private volatile @Nullable Throwable error;

    QueuedCall(Runnable onWithdrawn) {
        this.onWithdrawn = onWithdrawn;
    }

    /** Tries the call without waiting, and tells whether it has taken effect. */
    abstract boolean attempt() throws IOException;

    /** Undoes a part that {@link #attempt} may have done. It runs once the call has left the queue, whatever the outcome. */
    void release() {}

    final void setResult(T value) {
        result = value;
    }

    /** Tells whether the call can leave the queue. {@link #publish} must then follow. */
    final synchronized boolean tryDecide() {
        try {
            decided = decided || attempt();
        } catch (IOException | RuntimeException | VirtualMachineError e) {
            fail(e);
        }
        return decided;
    }

    final synchronized void fail(Throwable cause) {
        if (!decided) {
            decided = true;
            error = cause;
        }
    }

    final boolean isWithdrawn() {
        return withdrawn;
    }

    /** Completes the future, unless the application has. This runs the application's callbacks. */
    @SuppressWarnings("NullAway") // A send has no result.
    final void publish() {
        if (withdrawn) {
            return;
        }
        Throwable failure = error;
        if (failure == null) {
            super.complete(result);
        } else {
            super.completeExceptionally(failure);
        }
    }

    @Override
    public final boolean complete(T value) {
        return tryWithdraw() && super.complete(value);
    }

    @Override
    public final boolean completeExceptionally(Throwable failure) {
        return tryWithdraw() && super.completeExceptionally(failure);
    }

    @Override
    public final boolean cancel(boolean mayInterruptIfRunning) {
        return tryWithdraw() ? super.cancel(mayInterruptIfRunning) : isCancelled();
    }

    private boolean tryWithdraw() {
        synchronized (this) {
            if (decided) {
                return false;
            }
            decided = true;
            withdrawn = true;
        }
        onWithdrawn.run();
        return true;
    }
}
