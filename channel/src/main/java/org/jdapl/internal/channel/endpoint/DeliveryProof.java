package org.jdapl.internal.channel.endpoint;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Learns by an RDMA read that the peer has all earlier requests, where their own completions do not show that. One
 * such read is under way at a time.
 */
final class DeliveryProof {
    private final Runnable postRead;

    @GuardedBy("this")
    private @Nullable CompletableFuture<Void> underWay;

    /** For those who asked after the current read was posted. */
    @GuardedBy("this")
    private @Nullable CompletableFuture<Void> next;

    DeliveryProof(Runnable postRead) {
        this.postRead = postRead;
    }

    /** Returns a future that completes when the requests so far have arrived. It never does if the connection ends first. */
    synchronized CompletableFuture<Void> request() {
        if (underWay == null) {
            underWay = new CompletableFuture<>();
            postRead.run();
            return underWay;
        }
        next = next == null ? new CompletableFuture<>() : next;
        return next;
    }

    void readCompleted() {
        CompletableFuture<Void> done;
        synchronized (this) {
            done = underWay;
            underWay = next;
            next = null;
            if (underWay != null) {
                postRead.run();
            }
        }
        if (done != null) {
            done.complete(null);
        }
    }
}
