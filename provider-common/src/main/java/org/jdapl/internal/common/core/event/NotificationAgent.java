package org.jdapl.internal.common.core.event;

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
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.io.EventFd;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * The callback, the descriptor and the channel of a notification object. While one of them is wanted, a thread of its own
 * waits as an application's would, so the data path does nothing for them and the callback holds no lock.
 */
final class NotificationAgent {
    private final DatCno cno;
    private final ByteBuffer oneByte = ByteBuffer.allocateDirect(1);

    // All guarded by this object
    private @Nullable Thread thread;
    private @Nullable Consumer<EventDispatcher> callback;
    private @Nullable EventFd descriptor;
    private @Nullable Pipe pipe;
    private boolean armed;
    private boolean readable;

    /** Counts what the application asks for. A dispatcher that was found ready before the latest may be empty by now. */
    private volatile long requestCount;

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

    /** Does not wait for the thread, whose callback may be waiting for the caller. */
    synchronized void close() {
        notifyAll();
        if (descriptor != null) {
            descriptor.close();
        }
        if (pipe != null) {
            close(pipe);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate")
    private void changed() {
        requestCount++;
        if (thread == null && isWanted()) {
            thread = Threads.daemon("notification", this::run);
            thread.start();
        }
        notifyAll();
    }

    private boolean isWanted() {
        return armed || callback != null;
    }

    private void run() {
        while (!cno.isClosed()) {
            try {
                doWork();
            } catch (InterruptedException leftByCallback) {
                // Only closing ends this thread.
            }
        }
    }

    private void doWork() throws InterruptedException {
        long seen;
        synchronized (this) {
            while (!isWanted() && !cno.isClosed()) {
                wait();
            }
            seen = requestCount;
        }
        if (!cno.isAnyReady()) {
            cno.sleep(Long.MAX_VALUE, () -> false);
            return;
        }
        Log.runLoggingFailure(trigger(seen));
    }

    /** Returns what is left to do without the monitor. */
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

    private void fill(Pipe ends, boolean full) {
        try {
            if (full) {
                ends.sink().write(oneByte.clear());
            } else {
                ends.source().read(oneByte.clear());
            }
        } catch (IOException closedByApplication) {
            // Then no one is selecting on it.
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
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "cannot open a pipe: " + Reasons.describe(e) + "; see ulimit -n",
                    e);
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
