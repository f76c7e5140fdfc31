package org.jdapl.internal.common.core.queue;

import org.jdapl.internal.common.concurrent.ConcurrentIntMap;
import org.jdapl.internal.common.core.memory.DatLmr;
import org.jdapl.internal.common.device.work.DeviceWindow;

/** The windows of a zone. Changed with the control lock. */
public final class WindowRegistry {
    private final ConcurrentIntMap<DatRmr> byKeyIndex = new ConcurrentIntMap<>();

    void add(DeviceWindow keys, DatRmr window) {
        byKeyIndex.put(DeviceWindow.indexOf(keys.key()), window);
    }

    void remove(DeviceWindow keys) {
        byKeyIndex.remove(DeviceWindow.indexOf(keys.key()));
    }

    /** With a queue lock instead: hears that a peer's message has unbound a key. */
    void invalidated(int key) {
        DatRmr window = byKeyIndex.get(DeviceWindow.indexOf(key));
        if (window != null) {
            window.invalidated(key);
        }
    }

    /** Revokes those that may be bound to a region that has been marked as closed. */
    public void revokeOn(DatLmr region) {
        byKeyIndex.values().forEach(window -> window.revokeIfOn(region));
    }

    /** Revokes those that may be bound through a queue that carries out no more. */
    public void revokeThrough(PostingQueue requests) {
        byKeyIndex.values().forEach(window -> window.revokeIfThrough(requests));
    }
}
