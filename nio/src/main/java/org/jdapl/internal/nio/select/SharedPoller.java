package org.jdapl.internal.nio.select;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Threads;

/**
 * A thread that polls for blocking calls which park: those of virtual threads, whose carriers a select would hold on Java 21,
 * and those that have found no poller to borrow.
 */
final class SharedPoller {
    private final Poller poller;
    private final Queue<Removal> removals = new ConcurrentLinkedQueue<>();

    private record Removal(Interest interest, CompletableFuture<Void> done) {}

    private SharedPoller(Poller poller) {
        this.poller = poller;
    }

    static SharedPoller start(Poller poller) throws IOException {
        SharedPoller shared = new SharedPoller(poller);
        try {
            Threads.detached("nio-poller", shared::run).start();
        } catch (RuntimeException noThread) {
            poller.close();
            throw new IOException(noThread.getMessage(), noThread);
        }
        return shared;
    }

    void add(WaitInterest interest) {
        poller.add(interest);
    }

    /** Parks until one of the operations may be ready, or for at most the given time. */
    void await(WaitInterest interest, int operations, long nanos, BooleanSupplier pointless) {
        interest.setOperations(operations);
        poller.changed(interest);
        poller.wakeUp();
        if (interest.operations() != 0 && !pointless.getAsBoolean()) {
            interest.park(nanos);
        }
    }

    /** Returns once the JDK has let go of the channel. */
    void remove(WaitInterest interest) {
        Removal removal = new Removal(interest, new CompletableFuture<>());
        removals.add(removal);
        poller.wakeUp();
        Backoff.assertMaySleep();
        removal.done().join();
    }

    private void run() {
        Runnable pollOnce = this::pollOnce;
        while (true) {
            Log.runLoggingFailure(pollOnce);
            // Nothing uses interrupts to stop this thread, and a set flag would keep it from sleeping.
            Thread.interrupted();
        }
    }

    private void pollOnce() {
        try {
            ReadyList ready = poller.poll(Poller.FOREVER);
            for (int i = 0; i < ready.size(); i++) {
                WaitInterest interest = (WaitInterest) ready.get(i);
                interest.setOperations(0);
                poller.changed(interest);
                interest.unpark();
            }
            for (Removal removal = removals.poll(); removal != null; removal = removals.poll()) {
                try {
                    poller.remove(removal.interest());
                    poller.finishRemovals();
                } finally {
                    removal.done().complete(null);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
