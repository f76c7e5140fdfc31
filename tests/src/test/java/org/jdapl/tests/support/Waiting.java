package org.jdapl.tests.support;

import static org.testng.Assert.fail;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The deadlines of the tests. */
public final class Waiting {
    /** How long something that must happen may take. The property {@code jdapl.test.timeout} gives it in seconds. */
    public static final Duration TIMEOUT = Duration.ofSeconds(Long.getLong("jdapl.test.timeout", 60));

    /** A short wait. Alone it cannot show that something does not happen, which is the job of {@link Marker}. */
    public static final Duration QUIET = Duration.ofMillis(40);

    private static final int SPINS = 200;
    private static final long PAUSE_NANOS = 100_000;

    private Waiting() {}

    /** Returns the result of a future that must succeed. */
    public static <T> T result(CompletableFuture<T> future) {
        try {
            return future.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            throw new AssertionError("no result: " + e, e);
        }
    }

    /** Polls a condition until it holds. */
    public static void until(String what, BooleanSupplier condition) {
        until(() -> what, condition);
    }

    /** Polls a condition until it holds, and describes it only if it never does. */
    public static void until(Supplier<String> what, BooleanSupplier condition) {
        long start = System.nanoTime();
        for (long looks = 0; !condition.getAsBoolean(); looks++) {
            if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                fail("waited " + TIMEOUT.toSeconds() + " s in vain until " + what.get());
            }
            if (looks > SPINS) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }
}
