package org.jdapl.internal.channel.connection;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jdapl.internal.channel.ring.RecordWriter;
import org.jdapl.internal.channel.ring.RingRegion;
import org.jdapl.internal.channel.ring.StagedWriter;

/** The end of a connection's outgoing direction: what has been written must reach the peer, with a mark that says why no more comes. */
final class Delivery {
    private final IntConsumer marker;
    private final Supplier<CompletableFuture<Void>> delivered;
    private final CompletableFuture<Void> done = new CompletableFuture<>();

    @GuardedBy("this")
    private boolean closing;

    /**
     * @param marker sets the mark in the peer's region
     * @param delivered tells when the requests that have completed have reached the peer
     */
    Delivery(IntConsumer marker, Supplier<CompletableFuture<Void>> delivered) {
        this.delivered = delivered;
        this.marker = marker;
    }

    /** Returns a future that completes when all that was written lies in the peer's ring, or never will. */
    CompletableFuture<Void> done() {
        return done;
    }

    /** Records that nothing more can reach the peer. */
    void stop() {
        done.complete(null);
    }

    /** Stops the writer. Unless that is in good order, the peer finds this side lost after the last record. */
    void finish(RecordWriter writer, boolean inGoodOrder) {
        if (done.isDone()) {
            return;
        }
        if (writer instanceof StagedWriter staged) {
            staged.stop(inGoodOrder);
            markClosing(inGoodOrder);
            Future<?> unused = drain(staged).thenRun(this::stop);
        } else {
            markClosing(inGoodOrder);
            writer.stop(inGoodOrder);
            stop();
        }
    }

    /** Returns a future that completes when what has been written so far lies in the peer's ring, or never will. */
    CompletableFuture<Void> flush(StagedWriter writer) {
        return done.isDone() ? done : drain(writer).runAfterEither(done, () -> {});
    }

    synchronized void markExiting() {
        if (!closing) {
            marker.accept(RingRegion.MARK_EXITING);
        }
    }

    private CompletableFuture<Void> drain(StagedWriter writer) {
        return writer.drain().thenCompose(drained -> delivered.get());
    }

    private synchronized void markClosing(boolean inGoodOrder) {
        closing = true;
        marker.accept(inGoodOrder ? RingRegion.MARK_CLOSED : RingRegion.MARK_OPEN);
    }
}
