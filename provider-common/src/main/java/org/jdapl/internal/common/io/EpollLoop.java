package org.jdapl.internal.common.io;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * A thread that sleeps in epoll, and runs the handlers of ready descriptors and the tasks given to it. A handler may be
 * called when its descriptor is not ready, and once more after it was removed, so the descriptors must be non-blocking.
 */
public final class EpollLoop implements Executor, AutoCloseable {
    private static final int EPOLL_CTL_ADD = 1;
    private static final int EPOLL_CTL_DEL = 2;
    private static final int EPOLL_CTL_MOD = 3;
    private static final int EPOLLIN = 1;
    private static final int EPOLLOUT = 4;
    private static final int BATCH = 64;
    private static final int RETRY_MILLIS = 10;

    // struct epoll_event: 32 bits of events and 64 of data, packed on x86-64 only
    private static final int DATA = NativeLibraries.isArm() ? 8 : 4;
    private static final int EVENT_BYTES = DATA + Long.BYTES;

    private final Map<Integer, Runnable> handlers = new ConcurrentHashMap<>();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Set<Integer> retries = ConcurrentHashMap.newKeySet();
    private final FileDescriptor epoll;
    private final EventFd wakeUp;
    private final Thread thread;
    private volatile @Nullable PeriodicTask periodic;
    private volatile boolean closed;

    private record PeriodicTask(int millis, Runnable task) {}

    public EpollLoop(String threadName) {
        try (Rollback rollback = new Rollback()) {
            epoll = new FileDescriptor(
                    Errno.check(Libc.get().epoll_create1(Libc.O_CLOEXEC), "create an epoll instance"));
            rollback.add(epoll::close);
            wakeUp = new EventFd();
            rollback.add(wakeUp::close);
            add(wakeUp.number(), this::runTasks);
            thread = Threads.daemon(threadName, this::run);
            thread.start();
            rollback.commit();
        }
    }

    /** Calls the handler whenever the descriptor is readable or has hung up. */
    public void add(int fd, Runnable handler) {
        handlers.put(fd, handler);
        if (control(EPOLL_CTL_ADD, fd, EPOLLIN) < 0) {
            int errno = Errno.last();
            handlers.remove(fd);
            throw Errno.failure(
                    errno,
                    errno == Errno.ENOSPC
                            ? "watch more descriptors than fs.epoll.max_user_watches allows"
                            : "watch a descriptor");
        }
    }

    /** Chooses the conditions for which the handler of a descriptor is called. */
    public void select(int fd, boolean readable, boolean writable) {
        control(EPOLL_CTL_MOD, fd, (readable ? EPOLLIN : 0) | (writable ? EPOLLOUT : 0));
    }

    /** Calls a descriptor's handler once in about 10 ms, ready or not, so that it can try again after a shortage. */
    public void retryLater(int fd) {
        if (retries.add(fd)) {
            wakeUp.signal();
        }
    }

    /** Forgets a descriptor. Call it before the descriptor is closed. */
    public void remove(int fd) {
        if (handlers.remove(fd) != null) {
            control(EPOLL_CTL_DEL, fd, 0);
        }
    }

    /** Runs a task at about the given interval. There is one periodic task, so this replaces any earlier one. */
    public void schedulePeriodic(int millis, Runnable task) {
        periodic = new PeriodicTask(millis, task);
        wakeUp.signal();
    }

    public void cancelPeriodic() {
        periodic = null;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        wakeUp.signal();
    }

    /** Waits for the thread to end, so the caller must hold no lock that a handler takes. Waiting tasks are dropped. */
    @Override
    public void close() {
        closed = true;
        wakeUp.signal();
        Threads.join(thread);
        wakeUp.close();
        epoll.close();
    }

    private int control(int operation, int fd, int events) {
        ByteBuffer event = ByteBuffer.allocate(EVENT_BYTES).order(ByteOrder.nativeOrder());
        return Libc.get()
                .epoll_ctl(
                        epoll.number(),
                        operation,
                        fd,
                        event.putInt(0, events).putLong(DATA, fd).array());
    }

    private void run() {
        byte[] events = new byte[BATCH * EVENT_BYTES];
        ByteBuffer fields = ByteBuffer.wrap(events).order(ByteOrder.nativeOrder());
        long lastPeriodicRun = System.nanoTime();
        long lastRetry = lastPeriodicRun;
        while (!closed) {
            PeriodicTask current = periodic;
            if (current != null
                    && System.nanoTime() - lastPeriodicRun >= TimeUnit.MILLISECONDS.toNanos(current.millis())) {
                lastPeriodicRun = System.nanoTime();
                Log.runLoggingFailure(current.task());
            }
            if (!retries.isEmpty() && System.nanoTime() - lastRetry >= TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS)) {
                lastRetry = System.nanoTime();
                for (int fd : List.copyOf(retries)) {
                    retries.remove(fd);
                    runHandler(fd);
                }
            }
            int timeout = current == null ? -1 : current.millis();
            if (!retries.isEmpty() && (timeout < 0 || timeout > RETRY_MILLIS)) {
                timeout = RETRY_MILLIS;
            }
            Backoff.assertMaySleep();
            int ready = Libc.get().epoll_wait(epoll.number(), events, BATCH, timeout);
            for (int i = 0; i < ready; i++) {
                runHandler(fields.getInt(i * EVENT_BYTES + DATA));
            }
        }
    }

    private void runHandler(int fd) {
        Runnable handler = handlers.get(fd);
        if (handler != null) {
            Log.runLoggingFailure(handler);
        }
    }

    private void runTasks() {
        wakeUp.clear();
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            Log.runLoggingFailure(task);
        }
    }
}
