package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.scif.shm.PeerMapping;
import org.jspecify.annotations.Nullable;

/**
 * Unmaps the regions of peers. The last process to unmap a region pays for freeing its pages, which takes long for
 * gigabytes. So much memory is left to a thread that lasts only as long as that work.
 */
final class Unmapper {
    /** Freeing this much takes a few milliseconds. */
    private static final long MOST_BYTES_AT_ONCE = 16 << 20;

    private static final int MOST_REGIONS_AT_ONCE = 256;

    @GuardedBy("this")
    private final Queue<PeerMapping> waiting = new ArrayDeque<>();

    @GuardedBy("this")
    private boolean running;

    @GuardedBy("this")
    private @Nullable Thread thread;

    /** Unmaps regions, now or soon. No thread may use them any more. */
    void unmap(List<PeerMapping> regions) {
        boolean quick = regions.size() <= MOST_REGIONS_AT_ONCE
                && regions.stream().mapToLong(PeerMapping::length).sum() <= MOST_BYTES_AT_ONCE;
        if (quick || !handOver(regions)) {
            regions.forEach(PeerMapping::unmap);
        }
    }

    /** Waits until every region is unmapped. */
    void close() {
        Thread last;
        synchronized (this) {
            last = thread;
        }
        if (last != null) {
            Threads.join(last);
        }
    }

    /** Returns false if there is no room for a thread. */
    private synchronized boolean handOver(List<PeerMapping> regions) {
        if (!running) {
            Thread next = Threads.daemon("scif0-unmap", this::run);
            try {
                next.start();
            } catch (DatException e) {
                return false;
            }
            thread = next;
            running = true;
        }
        waiting.addAll(regions);
        return true;
    }

    private void run() {
        for (PeerMapping region = next(); region != null; region = next()) {
            region.unmap();
        }
    }

    private synchronized @Nullable PeerMapping next() {
        running = !waiting.isEmpty();
        return waiting.poll();
    }
}
