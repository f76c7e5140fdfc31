package org.jdapl.tests.faults;

import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.tests.support.Background;

/** Stops a thread wherever it is, as a debugger or a busy machine would. */
final class Stall {
    private static final long NANOS = 3_000_000;

    private Stall() {}

    /** Returns once the thread stands still, and lets it go on a moment later. From Java 20 no thread can be stopped, and none is. */
    static Background<Void> briefly(Thread thread) {
        CompletableFuture<Void> stopped = new CompletableFuture<>();
        Background<Void> stall = Background.run(() -> {
            try {
                if (Runtime.version().feature() < 20) {
                    hold(thread, stopped);
                }
            } finally {
                stopped.complete(null);
            }
        });
        stopped.join();
        return stall;
    }

    private static void hold(Thread thread, CompletableFuture<Void> stopped) {
        try {
            // The methods are looked up first, since the thread may be stopped with a lock that the look-up needs.
            Method resume = Thread.class.getMethod("resume");
            Thread.class.getMethod("suspend").invoke(thread);
            stopped.complete(null);
            LockSupport.parkNanos(NANOS);
            resume.invoke(thread);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot stop a thread", e);
        }
    }

    /** For a loop that spins where there are more threads than CPUs. */
    @SuppressWarnings("ThreadPriorityCheck") // Only the speed of the test depends on the yield.
    static void giveWay() {
        Thread.yield();
    }
}
