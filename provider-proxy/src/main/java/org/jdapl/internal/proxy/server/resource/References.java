package org.jdapl.internal.proxy.server.resource;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A reference count that starts at one. Any thread may use it. */
final class References {
    private final AtomicInteger count = new AtomicInteger(1);
    private final CompletableFuture<Void> dropped = new CompletableFuture<>();

    void retain() {
        int before = count.getAndIncrement();
        assert before > 0;
    }

    void drop() {
        if (count.decrementAndGet() == 0) {
            dropped.complete(null);
        }
    }

    /** Returns a future that completes when the last reference has been dropped. */
    CompletableFuture<Void> allDropped() {
        return dropped;
    }
}
