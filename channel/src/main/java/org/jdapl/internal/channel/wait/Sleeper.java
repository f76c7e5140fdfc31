package org.jdapl.internal.channel.wait;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.internal.common.os.Backoff;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread at a time sleep until another thread of this process wakes it up. The sleeper calls {@link #prepare},
 * checks its condition, calls {@link #sleep} if it must, and then {@link #finish}. The other thread makes the condition true
 * before it calls {@link #wakeUp}.
 */
public final class Sleeper {
    private final Progress progress;

    private volatile @Nullable Thread thread;
    private volatile boolean woken;
    private volatile boolean leading;

    public Sleeper(Progress progress) {
        this.progress = progress;
    }

    public void prepare() {
        woken = false;
        thread = Thread.currentThread();
    }

    /** Sleeps for at most the given time, and makes sure that the network's events are taken meanwhile. */
    public void sleep(long nanos) throws InterruptedException {
        if (progress.tryLeadToSleep()) {
            try {
                leading = true;
                if (!woken) {
                    progress.awaitEvents(Duration.ofNanos(nanos));
                }
            } finally {
                leading = false;
                progress.resign();
            }
        } else {
            progress.addFollower();
            try {
                park(nanos);
            } finally {
                progress.removeFollower();
            }
        }
    }

    /** Sleeps for something that is in no hurry, and so leaves the events to others. */
    public void park(long nanos) {
        if (!woken) {
            Backoff.park(this, nanos);
        }
    }

    public void finish() {
        thread = null;
    }

    public void wakeUp() {
        if (thread != null && !woken) {
            woken = true;
            // It is read only now, because another thread may have begun to sleep meanwhile.
            Thread sleeping = thread;
            if (sleeping == null || sleeping == Thread.currentThread()) {
                return;
            }
            if (leading) {
                progress.wakeUpLeader();
            } else {
                LockSupport.unpark(sleeping);
            }
        }
    }
}
