package org.jdapl.internal.openib.port;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Futures;

/**
 * Frees the objects of one {@code ibv_context} that the kernel still holds. An iWARP connection request cannot be
 * withdrawn, and its QP cannot be destroyed until the peer has answered or the driver has timed out. The QP's CQs, its
 * protection domain and the context must then wait too. Each free runs on the thread that ends its wait.
 */
public final class DeferredFrees {
    @GuardedBy("this")
    private CompletableFuture<Void> all = Futures.done();

    /** Frees an object once the kernel has released it, which may be now. */
    public void after(CompletableFuture<Void> released, Runnable free) {
        if (released.isDone()) {
            free.run();
            return;
        }
        CompletableFuture<Void> freed = released.thenRun(() -> Log.runLoggingFailure(free));
        synchronized (this) {
            all = CompletableFuture.allOf(all, freed);
        }
    }

    /** Frees an object after all that have been deferred so far. */
    public void afterAll(Runnable free) {
        CompletableFuture<Void> earlier;
        synchronized (this) {
            earlier = all;
        }
        after(earlier, free);
    }
}
