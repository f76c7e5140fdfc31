package org.jdapl.internal.common.core.memory;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.internal.common.buffer.ArenaWatch;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.os.Backoff;
import org.jspecify.annotations.Nullable;

/**
 * One region's use of an arena's memory. Closing the arena closes the region, and waits until neither the device nor an
 * accessor can touch the memory.
 */
final class ArenaLease {
    private static final int ENDING = Integer.MIN_VALUE;

    /** Null once the lease has ended, so that a closed region does not keep an automatic arena alive. */
    private volatile @Nullable ArenaWatch arena;

    private final Runnable listener = this::revoke;

    /** The number of accessors that are running, and the bit {@link #ENDING}. */
    private final AtomicInteger accessors = new AtomicInteger();

    private volatile @Nullable Resource region;

    ArenaLease(ArenaWatch arena) {
        this.arena = arena;
    }

    /** Starts the lease, or throws if the arena has closed. Either way the caller must {@link #end} it. */
    void start() {
        ArenaWatch watch = Objects.requireNonNull(arena);
        watch.add(listener);
        watch.requireAlive();
    }

    /** Names the region that closes with the arena. */
    void setRegion(Resource region) {
        this.region = region;
    }

    /** Returns false if the memory must no longer be touched. Otherwise the caller must call {@link #exit}. */
    boolean tryEnter() {
        if (accessors.incrementAndGet() > 0) {
            return true;
        }
        exit();
        return false;
    }

    void exit() {
        accessors.decrementAndGet();
    }

    /** Waits for the running accessors, and lets the arena free the memory. The registration has been closed. */
    void end() {
        accessors.addAndGet(ENDING);
        Backoff.until(() -> accessors.get() == ENDING, Long.MAX_VALUE);
        Objects.requireNonNull(arena).remove(listener);
        arena = null;
    }

    /**
     * The memory is freed when this returns, so an interrupt cannot end the wait. A region that is still being created
     * appears, or fails, within the deadline of its device.
     */
    private void revoke() {
        Backoff.until(() -> arena == null || region != null, Long.MAX_VALUE);
        Resource open = region;
        if (open != null) {
            open.closeNow();
        }
        Backoff.until(() -> arena == null, Long.MAX_VALUE);
    }
}
