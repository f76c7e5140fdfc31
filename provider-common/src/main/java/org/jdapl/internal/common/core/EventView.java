package org.jdapl.internal.common.core;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The event that one running handler sees. A dispatcher has a chain of them, for nested and concurrent polls. */
final class EventView {
    private static final VarHandle IN_USE;

    static {
        try {
            IN_USE = MethodHandles.lookup().findVarHandle(EventView.class, "inUse", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("EventView has lost a field", e);
        }
    }

    final EventRecord event = new EventRecord();

    private volatile boolean inUse;
    private @Nullable EventView next;

    /** With the queue lock: takes the first free view of the chain. */
    EventView claim() {
        EventView view = this;
        while (view.inUse) {
            if (view.next == null) {
                view.next = new EventView();
            }
            view = view.next;
        }
        IN_USE.set(view, true);
        return view;
    }

    void release() {
        IN_USE.setRelease(this, false);
    }
}
