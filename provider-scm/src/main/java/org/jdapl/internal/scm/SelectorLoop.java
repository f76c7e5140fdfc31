package org.jdapl.internal.scm;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.concurrent.AgentRunner;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Rollback;

/**
 * The thread that sleeps until one of an adapter's sockets is ready, and then passes the socket's task to the
 * scheduler. This thread never takes the control lock.
 */
final class SelectorLoop {
    private static final long PAUSE_AFTER_FAILURE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Scheduler scheduler;
    private final Selector selector;
    private final AgentRunner runner;
    private final ByteBuffer scratch = RawMemory.allocateDirect(TcpStream.CAPACITY);

    /** Each future is completed after a selection that began after the future was added. */
    private final Queue<CompletableFuture<Void>> barriers = new ConcurrentLinkedQueue<>();

    SelectorLoop(Scheduler scheduler) throws IOException {
        this.scheduler = scheduler;
        selector = Selector.open();
        runner = new AgentRunner("scm", this::select, selector::wakeup);
        try (Rollback rollback = new Rollback()) {
            rollback.add(() -> closeQuietly(selector));
            runner.start();
            rollback.commit();
        }
    }

    private static void closeQuietly(Closeable resource) {
        try {
            resource.close();
        } catch (IOException expected) {
            // Linux frees the descriptor whatever it reports.
        }
    }

    /** Returns the buffer for one read or write. For a heap buffer the JDK needs direct memory, which may be short. */
    ByteBuffer scratch() {
        assert scheduler.holdsControlLock();
        return scratch.clear();
    }

    /** Has the scheduler run a task once, when a socket is ready for an operation. The socket may be closed by then. */
    void await(SelectableChannel socket, int operation, Runnable task) throws IOException {
        socket.register(selector, operation, task);
        selector.wakeup();
    }

    /** Closes a socket. The JDK closes the descriptor of a registered socket only during the next selection. */
    void discard(SelectableChannel socket) {
        boolean registered = socket.isRegistered();
        closeQuietly(socket);
        if (registered) {
            selector.wakeup();
        }
    }

    /** Returns a future that completes when the kernel has closed the sockets that have been discarded so far. */
    CompletableFuture<Void> discarded() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        barriers.add(done);
        selector.wakeup();
        if (!selector.isOpen()) {
            done.complete(null);
        }
        return done;
    }

    /** Waits for the thread to end, and frees the selector with the sockets that were discarded. */
    void close() {
        runner.stop();
        closeQuietly(selector);
        barriers.forEach(barrier -> barrier.complete(null));
    }

    private void select() {
        Backoff.assertMaySleep();
        CompletableFuture<Void> barrier = barriers.poll();
        try {
            // A selection would not sleep while this thread is marked as interrupted.
            Thread.interrupted();
            if (barrier == null) {
                selector.select(this::dispatch);
            } else {
                selector.selectNow(this::dispatch);
            }
        } catch (IOException e) {
            Backoff.park(PAUSE_AFTER_FAILURE_NANOS);
            throw new UncheckedIOException(e);
        } finally {
            if (barrier != null) {
                barrier.complete(null);
            }
        }
    }

    private void dispatch(SelectionKey key) {
        try {
            key.interestOps(0);
            scheduler.execute((Runnable) key.attachment());
        } catch (CancelledKeyException expected) {
            // The socket has just been closed.
        }
    }
}
