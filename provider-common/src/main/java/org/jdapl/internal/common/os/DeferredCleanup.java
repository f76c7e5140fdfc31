package org.jdapl.internal.common.os;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jdapl.dat.DatException;
import org.jdapl.internal.jvm.Unloading;
import org.jspecify.annotations.Nullable;

/**
 * An action that runs once, when the collector has found its owner and all the owner's views unreachable.
 *
 * <p>The JDK's {@code Cleaner} would keep this library's class loader alive for ever if a static field of the same
 * loader held a view. So the thread here runs only from an owner's close until the first collection that could have
 * found that owner. What survives that collection is left to the next use of this class.
 */
public final class DeferredCleanup {
    /** A caller handles more references than it adds, but is not held up by all that a collection found. */
    private static final int REFERENCES_PER_CALL = 4;

    private static final ReferenceQueue<Object> COLLECTED = new ReferenceQueue<>();
    private static final Set<DeferredCleanup> PENDING = ConcurrentHashMap.newKeySet();

    /** The cleanups that the thread stays for. */
    @GuardedBy("DeferredCleanup.class")
    private static final Set<DeferredCleanup> AWAITED = new HashSet<>();

    @GuardedBy("DeferredCleanup.class")
    private static @Nullable Thread thread;

    private final Runnable action;

    @GuardedBy("this")
    private final Set<Watch> watches = new HashSet<>(2);

    /** This is as old as the owner, so a collection that finds it has covered the owner's generation. */
    @GuardedBy("this")
    private @Nullable Object sentinel = new Object();

    private volatile @Nullable Watch sentinelWatch;

    /** The action must not refer to the owner or a view. It may run on any thread that uses this class. */
    public DeferredCleanup(Object owner, Runnable action) {
        this.action = action;
        PENDING.add(this);
        alsoAwait(owner);
    }

    /** Leaves an action to a use of this class after the owner has been collected. No thread waits for that. */
    public static void whenUnreachable(Object owner, Runnable action) {
        DeferredCleanup unused = new DeferredCleanup(owner, action);
    }

    /** Holds the action back until this view is unreachable too. The caller keeps the owner reachable meanwhile. */
    public void alsoAwait(Object view) {
        synchronized (this) {
            watches.add(new Watch(view));
        }
        for (int i = 0; i < REFERENCES_PER_CALL && COLLECTED.poll() instanceof Watch watch; i++) {
            watch.handle();
        }
    }

    /** Says that the owner is closed, so that the action runs after a collection with no further call. */
    public void ownerClosed() {
        Object released;
        synchronized (this) {
            released = sentinel;
            sentinel = null;
        }
        if (released != null) {
            try {
                sentinelWatch = new Watch(released);
                await(this);
            } finally {
                Reference.reachabilityFence(released);
            }
        }
    }

    /** Runs the action now, unless it has run. */
    public void runNow() {
        if (PENDING.remove(this)) {
            try {
                action.run();
            } finally {
                stopAwaiting(this);
            }
        }
    }

    /** Runs every action that the collections so far allow. After {@code System.gc()} there is no need to wait. */
    public static void runDue() {
        List.copyOf(PENDING).forEach(DeferredCleanup::runIfUnreachable);
    }

    private void runIfUnreachable() {
        synchronized (this) {
            watches.removeIf(watch -> watch.refersTo(null));
            if (!watches.isEmpty()) {
                return;
            }
        }
        runNow();
    }

    private void collected(Watch watch) {
        boolean last;
        synchronized (this) {
            last = watches.remove(watch) && watches.isEmpty();
        }
        if (last) {
            runNow();
        } else if (watch == sentinelWatch) {
            // The other references of the same collection may not have been queued yet.
            runIfUnreachable();
            // Where the library is never unloaded, the thread waits for survivors too.
            if (Unloading.IS_POSSIBLE) {
                stopAwaiting(this);
            }
        }
    }

    private static synchronized void await(DeferredCleanup cleanup) {
        if (!PENDING.contains(cleanup)) {
            return;
        }
        AWAITED.add(cleanup);
        if (thread == null) {
            try {
                Thread started = Threads.detached("cleaner", DeferredCleanup::runThread);
                started.start();
                thread = started;
            } catch (DatException noThread) {
                // A close must not fail. The next close tries again, and the next use runs what is due.
            }
        }
    }

    private static synchronized void stopAwaiting(DeferredCleanup cleanup) {
        if (AWAITED.remove(cleanup) && AWAITED.isEmpty() && thread != null) {
            thread.interrupt();
        }
    }

    private static synchronized boolean staysRunning() {
        if (AWAITED.isEmpty()) {
            thread = null;
        }
        return thread != null;
    }

    private static void runThread() {
        while (staysRunning()) {
            try {
                Backoff.assertMaySleep();
                ((Watch) COLLECTED.remove()).handle();
            } catch (InterruptedException wakeUp) {
                // The last awaited cleanup has run on another thread.
            }
        }
    }

    private final class Watch extends PhantomReference<Object> {
        Watch(Object referent) {
            super(referent, COLLECTED);
        }

        void handle() {
            collected(this);
        }
    }
}
