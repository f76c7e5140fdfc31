package org.jdapl.internal.common.concurrent;

import java.util.concurrent.TimeUnit;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Threads;

/** A thread that repeats one piece of work until it is stopped. If the work throws, the runner logs that and goes on. */
public final class AgentRunner {
    private static final long WAKE_UP_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long PAUSE_AFTER_FAILURE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Runnable wakeUp;
    private final Thread thread;
    private volatile boolean stopped;

    /**
     * Creates a runner whose thread has not been started.
     *
     * @param work does what is due, and may sleep until there is more. It must return soon once {@link #isStopped} is true
     * @param wakeUp ends that sleep from another thread
     */
    public AgentRunner(String threadName, Runnable work, Runnable wakeUp) {
        this.wakeUp = wakeUp;
        thread = Threads.daemon(threadName, () -> {
            while (!stopped) {
                if (!Log.runLoggingFailure(work)) {
                    // A lasting fault must not take a whole CPU and flood the log.
                    Backoff.park(PAUSE_AFTER_FAILURE_NANOS);
                }
            }
        });
    }

    public void start() {
        thread.start();
    }

    public boolean isStopped() {
        return stopped;
    }

    /** Tells the thread to end, without waiting for it. */
    public void requestStop() {
        stopped = true;
        wakeUp.run();
    }

    /** Tells the thread to end, and waits until it has. The caller must hold no lock that the work takes. */
    public void stop() {
        // The wake-up is repeated because another process can undo one that goes through shared memory.
        do {
            requestStop();
        } while (!Threads.join(thread, WAKE_UP_INTERVAL_NANOS));
    }
}
