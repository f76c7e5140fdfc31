package org.jdapl.internal.common.core;

import org.jdapl.internal.common.device.IntTable;
import org.jdapl.internal.common.device.Window;

/** The windows of a zone. Changed with the control lock. */
final class Windows {
    private final IntTable<LocalWindow> byKeyIndex = new IntTable<>();

    void add(Window keys, LocalWindow window) {
        byKeyIndex.put(Window.indexOf(keys.key()), window);
    }

    void remove(Window keys) {
        byKeyIndex.remove(Window.indexOf(keys.key()));
    }

    /** With a queue lock instead: hears that a peer's message has unbound a key. */
    void invalidated(int key) {
        LocalWindow window = byKeyIndex.get(Window.indexOf(key));
        if (window != null) {
            window.invalidated(key);
        }
    }

    /** Revokes those that may be bound to a region that has been marked as closed. */
    void revokeOn(Region region) {
        byKeyIndex.values().forEach(window -> window.revokeIfOn(region));
    }

    /** Revokes those that may be bound through a queue that carries out no more. */
    void revokeThrough(EndpointQueue requests) {
        byKeyIndex.values().forEach(window -> window.revokeIfThrough(requests));
    }
}
