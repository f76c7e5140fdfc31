package org.jdapl.messaging;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A ping that has not been answered. */
final class PendingPing {
    final CompletableFuture<Duration> future = new CompletableFuture<>();
    final Duration timeout;
    final long deadline;

    // These fields describe the first ACK request that was sent for this ping.
    boolean sent;
    int txSeq;
    long sentAt;

    PendingPing(Duration timeout) {
        this.timeout = timeout;
        deadline = System.nanoTime() + timeout.toNanos();
    }
}
