package org.jdapl.internal.common.device.work;

/**
 * A device's memory window, which only the peer of the queue pair that bound it can use. The low byte of its key is the
 * caller's to choose at each bind. The caller unbinds it between binds, and closes it before that queue pair or region.
 */
public interface DeviceWindow {
    /** The bits of a key that each bind changes. */
    int TAG_BITS = 8;

    /** Returns one of its keys. */
    int key();

    /** Revokes its key and frees it. A bind or unbind that has not been carried out fails. */
    void close();

    static int indexOf(int key) {
        return key >>> TAG_BITS;
    }

    static int keyAfter(int key) {
        return (indexOf(key) << TAG_BITS) | ((key + 1) & ((1 << TAG_BITS) - 1));
    }
}
