package org.jdapl.internal.common.device.work;

import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.common.os.Futures;

/**
 * A device's memory window, which only the peer of the queue pair that bound it can use. The caller chooses the low
 * byte of the key at each bind. The caller also unbinds the window between binds, and closes it before it closes that
 * queue pair or the region.
 */
public interface DeviceWindow {
    /** The bits of a key that each bind changes. */
    int TAG_BITS = 8;

    /** Returns a key of this window. All its keys differ only in the low byte. */
    int key();

    /**
     * Starts to revoke the key and free the window. A bind or unbind that has not been carried out fails. The caller
     * holds the control lock, so this does not wait.
     */
    void close();

    /**
     * Returns a future that completes, on any thread, when no peer can use the key after {@link #close}. It never
     * fails.
     */
    default CompletableFuture<Void> closed() {
        return Futures.done();
    }

    static int indexOf(int key) {
        return key >>> TAG_BITS;
    }

    static int keyAfter(int key) {
        return (indexOf(key) << TAG_BITS) | ((key + 1) & ((1 << TAG_BITS) - 1));
    }
}
