package org.jdapl.internal.common.core.queue;

import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.core.memory.DatLmr;
import org.jdapl.internal.common.device.work.DeviceWindow;

/**
 * The memory windows of a zone. The table changes under the control lock, and the data path reads it without that lock.
 */
public final class WindowRegistry {
    private final ConcurrentIntMap<DatRmr> byKeyIndex = new ConcurrentIntMap<>();

    void add(DeviceWindow deviceWindow, DatRmr window) {
        assert window.holdsControlLock();
        byKeyIndex.put(DeviceWindow.indexOf(deviceWindow.key()), window);
    }

    void remove(DeviceWindow deviceWindow, DatRmr window) {
        assert window.holdsControlLock();
        byKeyIndex.remove(DeviceWindow.indexOf(deviceWindow.key()));
    }

    /** Records that a peer's send with invalidate has unbound a key. The data path calls this. */
    void invalidated(int key) {
        DatRmr window = byKeyIndex.get(DeviceWindow.indexOf(key));
        if (window != null) {
            window.invalidated(key);
        }
    }

    /** Revokes the windows that may be bound to a region which has been marked as closed. */
    public void revokeOn(DatLmr region) {
        byKeyIndex.values().forEach(window -> window.revokeIfOn(region));
    }

    /** Revokes the windows that may be bound through a queue whose QP has stopped. */
    public void revokeThrough(PostingQueue requests) {
        byKeyIndex.values().forEach(window -> window.revokeIfThrough(requests));
    }
}
