package org.jdapl.internal.common.os;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ThreadFactory;

/** Creates the daemon threads of one executor and remembers them, so that a close can wait until they have ended. */
public final class TrackingThreadFactory implements ThreadFactory {
    private final String name;

    /** The references are weak, so the threads that have ended or could never start do not pile up. */
    private final Set<Thread> threads = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** @param name as for {@link Threads#daemon} */
    public TrackingThreadFactory(String name) {
        this.name = name;
    }

    @Override
    public Thread newThread(Runnable body) {
        Thread thread = Threads.daemon(name, body);
        threads.add(thread);
        return thread;
    }

    public boolean ownsCurrentThread() {
        return threads.contains(Thread.currentThread());
    }

    /** Tells whether any of the threads, other than the current one, is still running. */
    public boolean anyOtherIsAlive() {
        return List.copyOf(threads).stream().anyMatch(thread -> thread.isAlive() && thread != Thread.currentThread());
    }

    /** Waits for the threads to end, as {@link Threads#join(Thread)} does. */
    public void join() {
        List.copyOf(threads).forEach(Threads::join);
    }
}
