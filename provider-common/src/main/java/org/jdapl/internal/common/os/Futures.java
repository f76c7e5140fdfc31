package org.jdapl.internal.common.os;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;

/** Waits for the steps that a device or a connection manager finishes in the background. */
public final class Futures {
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);
    private static final long CHECK_MILLIS = 10;

    /** Code that cleans up after an interrupt runs with the flag set, and its short calls must still finish. */
    private static final long INTERRUPT_GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private Futures() {}

    /** Returns the future of a step that has already succeeded. */
    public static CompletableFuture<Void> done() {
        return DONE;
    }

    /**
     * Waits until a future completes, a condition holds, or a quarter of a second has passed since an interrupt, which
     * is not lost. The deadline is that of whoever completes the future.
     *
     * @return whether the future has completed
     */
    public static boolean await(CompletableFuture<?> future, BooleanSupplier pointless) {
        Backoff.assertMaySleep();
        boolean interrupted = false;
        long interruptedAt = 0;
        while (!future.isDone()
                && !pointless.getAsBoolean()
                && !(interrupted && System.nanoTime() - interruptedAt >= INTERRUPT_GRACE_NANOS)) {
            try {
                future.get(CHECK_MILLIS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                interruptedAt = interrupted ? interruptedAt : System.nanoTime();
                interrupted = true;
            } catch (ExecutionException | TimeoutException e) {
                // The loop's condition tells the two apart.
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return future.isDone();
    }

    /** Returns the result of a completed future, or throws what made it fail. */
    public static <T> T result(CompletableFuture<T> completed) {
        assert completed.isDone();
        try {
            return completed.getNow(null);
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Returns what made a future fail, given the error that its callback got, which may be a wrapper. */
    public static Throwable causeOf(Throwable error) {
        return error instanceof CompletionException ? Objects.requireNonNullElse(error.getCause(), error) : error;
    }

    /** Returns the error that a callback of a future got, as the exception that an application should see. */
    public static DatException failureIn(Throwable error) {
        Throwable cause = causeOf(error);
        return cause instanceof DatException known
                ? known
                : new DatException(ReturnType.INTERNAL_ERROR, cause.toString(), cause);
    }
}
