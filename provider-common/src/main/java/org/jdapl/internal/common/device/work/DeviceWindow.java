package org.jdapl.internal.common.device.work;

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

    /** Revokes the key and frees the window. A bind or unbind that has not been carried out fails. */
    void close();

    static int indexOf(int key) {
        return key >>> TAG_BITS;
    }

    static int keyAfter(int key) {
        return (indexOf(key) << TAG_BITS) | ((key + 1) & ((1 << TAG_BITS) - 1));
    }
}
