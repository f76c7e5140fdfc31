package org.jdapl.internal.scm;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.common.os.Threads;

/**
 * The thread that sleeps until one of an adapter's sockets is ready, and hands that news to the scheduler. It never takes
 * the control lock, so those who hold it may wait for this thread.
 */
final class SelectorLoop {
    private static final long PAUSE_AFTER_FAILURE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Scheduler scheduler;
    private final Selector selector;
    private final Thread thread;
    private final Queue<CompletableFuture<Boolean>> sweeps = new ConcurrentLinkedQueue<>();
    private volatile boolean closing;

    SelectorLoop(Scheduler scheduler) throws IOException {
        this.scheduler = scheduler;
        selector = Selector.open();
        thread = Threads.daemon("scm", this::run);
        try (Rollback rollback = new Rollback()) {
            rollback.add(() -> closeQuietly(selector));
            thread.start();
            rollback.commit();
        }
    }

    static void closeQuietly(Closeable resource) {
        try {
            resource.close();
        } catch (IOException expected) {
            // Linux frees the descriptor whatever it reports.
        }
    }

    /** Has the scheduler run a task once when a socket is ready for an operation. The socket may be closed by then. */
    void await(SelectableChannel socket, int operation, Runnable task) throws IOException {
        socket.register(selector, operation, task);
        selector.wakeup();
    }

    /** Closes a socket. The kernel learns of it soon: the JDK leaves a watched one to the next selection. */
    void discard(SelectableChannel socket) {
        boolean watched = socket.isRegistered();
        closeQuietly(socket);
        if (watched) {
            selector.wakeup();
        }
    }

    /** Waits until the kernel has closed the sockets that were discarded. */
    void sweep() {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        sweeps.add(done);
        selector.wakeup();
        done.join();
    }

    void close() {
        closing = true;
        selector.wakeup();
        Threads.join(thread);
        closeQuietly(selector);
    }

    private void run() {
        while (!closing) {
            Log.runLoggingFailure(this::select);
        }
    }

    private void select() {
        CompletableFuture<Boolean> sweep = sweeps.poll();
        try {
            // A selection would not sleep while this thread is marked as interrupted.
            Thread.interrupted();
            if (sweep == null) {
                selector.select(this::report);
            } else {
                selector.selectNow(this::report);
            }
        } catch (IOException e) {
            LockSupport.parkNanos(PAUSE_AFTER_FAILURE_NANOS);
            throw new UncheckedIOException(e);
        } finally {
            if (sweep != null) {
                sweep.complete(true);
            }
        }
    }

    private void report(SelectionKey key) {
        try {
            key.interestOps(0);
            scheduler.execute((Runnable) key.attachment());
        } catch (CancelledKeyException expected) {
            // The socket has just been closed.
        }
    }
}
