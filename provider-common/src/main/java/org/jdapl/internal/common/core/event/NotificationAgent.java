package org.jdapl.internal.common.core.event;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;
import java.util.List;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.concurrent.AgentRunner;
import org.jdapl.internal.common.io.EventFd;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * The callback, the file descriptor and the selectable channel of a CNO. While the CNO is armed or has a callback, a
 * thread waits on it as an application's thread would. So the data path does no extra work, and the callback runs under
 * no lock.
 */
final class NotificationAgent {
    private final DatCno cno;
    private final ByteBuffer oneByte = ByteBuffer.allocate(1);

    @GuardedBy("this")
    private @Nullable AgentRunner runner;

    @GuardedBy("this")
    private @Nullable Consumer<EventDispatcher> callback;

    @GuardedBy("this")
    private @Nullable EventFd descriptor;

    @GuardedBy("this")
    private @Nullable Pipe pipe;

    @GuardedBy("this")
    private boolean armed;

    @GuardedBy("this")
    private boolean readable;

    /** Counts the application's requests. An EVD that was found ready before the latest one may be empty by now. */
    @GuardedBy("this")
    private long requestCount;

    NotificationAgent(DatCno cno) {
        this.cno = cno;
    }

    synchronized void setCallback(@Nullable Consumer<EventDispatcher> next) {
        cno.requireOpen();
        callback = next;
        changed();
    }

    synchronized void arm() {
        cno.requireOpen();
        armed = !cno.isAnyReady();
        setReadable(!armed);
        changed();
    }

    synchronized int fileDescriptor() {
        cno.requireOpen();
        if (descriptor == null) {
            descriptor = new EventFd();
            if (readable) {
                descriptor.signal();
            }
        }
        return descriptor.number();
    }

    synchronized SelectableChannel channel() {
        cno.requireOpen();
        if (pipe == null) {
            pipe = openPipe();
            if (readable) {
                fill(pipe, true);
            }
        }
        return pipe.source();
    }

    /** Does not wait for the thread, because its callback may be waiting for the caller. */
    synchronized void close() {
        if (runner != null) {
            runner.requestStop();
        }
        if (descriptor != null) {
            descriptor.close();
        }
        if (pipe != null) {
            close(pipe);
        }
    }

    @GuardedBy("this")
    private void changed() {
        requestCount++;
        if (runner == null && isWanted()) {
            AgentRunner started = new AgentRunner("notification", this::doWork, this::wakeUp);
            started.start();
            runner = started;
        }
        notifyAll();
    }

    /** Ends the thread's wait for a request. A sleep in the CNO is ended by the CNO itself as it closes. */
    private synchronized void wakeUp() {
        notifyAll();
    }

    @GuardedBy("this")
    private boolean isWanted() {
        return armed || callback != null;
    }

    private void doWork() {
        try {
            long seen = awaitRequest();
            if (cno.isAnyReady()) {
                trigger(seen).run();
            } else {
                cno.sleep(Long.MAX_VALUE, () -> false);
            }
        } catch (InterruptedException leftByCallback) {
            // Only closing the CNO ends this thread.
        }
    }

    /** Waits until the CNO is armed, has a callback or is closed, and returns the request count of that moment. */
    private synchronized long awaitRequest() throws InterruptedException {
        Backoff.assertMaySleep();
        while (!isWanted() && !cno.isClosed()) {
            wait();
        }
        return requestCount;
    }

    /**
     * Makes the descriptor and the channel readable, and returns the callback for the caller to run without the
     * monitor.
     */
    private synchronized Runnable trigger(long seen) {
        if (seen != requestCount || cno.isClosed()) {
            return () -> {};
        }
        if (armed) {
            armed = false;
            setReadable(true);
        }
        Consumer<EventDispatcher> due = callback;
        DatEvd ready = due == null ? null : cno.findReady();
        if (due == null || ready == null) {
            return () -> {};
        }
        callback = null;
        return () -> due.accept(ready);
    }

    @GuardedBy("this")
    private void setReadable(boolean now) {
        if (readable == now) {
            return;
        }
        readable = now;
        if (descriptor != null && now) {
            descriptor.signal();
        } else if (descriptor != null) {
            descriptor.clear();
        }
        if (pipe != null) {
            fill(pipe, now);
        }
    }

    @GuardedBy("this")
    private void fill(Pipe ends, boolean full) {
        try {
            if (full) {
                ends.sink().write(oneByte.clear());
            } else {
                ends.source().read(oneByte.clear());
            }
        } catch (IOException closedByApplication) {
            // Nobody can be selecting on a closed channel.
        }
    }

    private static Pipe openPipe() {
        try (Rollback rollback = new Rollback()) {
            Pipe ends = Pipe.open();
            rollback.add(() -> close(ends));
            // An interrupt would close a blocking channel.
            ends.sink().configureBlocking(false);
            ends.source().configureBlocking(false);
            rollback.commit();
            return ends;
        } catch (IOException e) {
            throw new DatException(ReturnType.INSUFFICIENT_RESOURCES, "cannot open a pipe: " + Reasons.describe(e), e);
        }
    }

    private static void close(Pipe ends) {
        for (SelectableChannel end : List.of(ends.sink(), ends.source())) {
            try {
                end.close();
            } catch (IOException ignored) {
                // A pipe holds nothing that could be lost.
            }
        }
    }
}
