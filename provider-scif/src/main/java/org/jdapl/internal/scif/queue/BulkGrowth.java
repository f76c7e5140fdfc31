package org.jdapl.internal.scif.queue;

import java.util.concurrent.Semaphore;
import org.jdapl.internal.common.buffer.BulkTuner;
import org.jdapl.internal.common.buffer.BulkWindow;
import org.jdapl.internal.scif.shm.BulkExtension;
import org.jdapl.internal.scif.shm.RingWriter;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jspecify.annotations.Nullable;

/**
 * Gives the ring of a busy {@link Requester} more bulk memory, and takes it back at rest. Any step may fail or wait, and
 * the ring then goes on in the window that it has. The requester's queue lock guards this object.
 */
@SuppressWarnings("EnumOrdinal")
final class BulkGrowth {
    /** The most bytes of extensions that the connections of one adapter may have touched. */
    static final int ADAPTER_BYTES = 80 << 20;

    private final RingWriter ring;
    private final SharedChannel channel;
    private final Semaphore allowance;
    private final Runnable requestExtension;
    private final BulkTuner tuner = new BulkTuner();

    /** For each window, the ring's position when the window was last left. */
    private final long[] leftAt = new long[BulkWindow.values().length];

    private @Nullable BulkExtension extension;
    private boolean requested;
    private BulkWindow window = BulkWindow.BUILT_IN;

    /** The bytes that have been taken from the allowance: none, or those of the windows up to the largest one used. */
    private int heldBytes;

    private long lapEnd = BulkTuner.LAP_BYTES;
    private long lapStartNanos = System.nanoTime();
    private boolean lappedSinceTrim;

    /**
     * Starts with the built-in window.
     *
     * @param allowance has a permit for each byte that the adapter can spare
     * @param requestExtension has another thread offer an extension to the peer, and call {@link #setExtension}
     */
    BulkGrowth(RingWriter ring, SharedChannel channel, Semaphore allowance, Runnable requestExtension) {
        this.ring = ring;
        this.channel = channel;
        this.allowance = allowance;
        this.requestExtension = requestExtension;
    }

    void setExtension(BulkExtension offered) {
        extension = offered;
    }

    boolean isLapOver() {
        return ring.bulkPosition() >= lapEnd;
    }

    /** Times the lap that is over, and starts the next in the best window that can be had. */
    void nextLap() {
        long now = System.nanoTime();
        BulkWindow wanted = tuner.afterLap(window, now - lapStartNanos);
        lapStartNanos = now;
        lappedSinceTrim = true;
        if (wanted != window && ring.isPlacing()) {
            if (!requested) {
                requested = true;
                requestExtension.run();
            }
            tryMove(wanted);
        }
        lapEnd = ring.bulkPosition() + BulkTuner.LAP_BYTES;
    }

    /** Leaves the extension and frees its pages, if no lap has ended since the last call. Tells whether pages remain. */
    boolean trim() {
        if (!lappedSinceTrim && window != BulkWindow.BUILT_IN) {
            tryMove(BulkWindow.BUILT_IN);
        }
        if (!lappedSinceTrim
                && window == BulkWindow.BUILT_IN
                && heldBytes > 0
                && extension != null
                && isConsumed(BulkWindow.MEDIUM)
                && isConsumed(BulkWindow.LARGE)) {
            extension.discardPages();
            giveBack();
        }
        lappedSinceTrim = false;
        return heldBytes > 0;
    }

    /** Frees the extension. The requester has left its completion queue, so this needs no lock. */
    void close() {
        if (extension != null) {
            extension.unmap();
        }
        giveBack();
    }

    private void tryMove(BulkWindow next) {
        if (extension == null || !channel.hasResponderExtension() || !isConsumed(next)) {
            return;
        }
        int needed = Math.max(0, next.end() - heldBytes);
        if (allowance.tryAcquire(needed)) {
            heldBytes += needed;
            leftAt[window.ordinal()] = ring.position();
            window = next;
            ring.useWindow(next, extension);
        }
    }

    private boolean isConsumed(BulkWindow unused) {
        return ring.readConsumed() >= leftAt[unused.ordinal()];
    }

    private void giveBack() {
        allowance.release(heldBytes);
        heldBytes = 0;
    }
}
