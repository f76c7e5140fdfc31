package org.jdapl.dat;

/**
 * Handles the events that a poll or a wait takes from an {@link EventDispatcher}. The handler runs on the thread that
 * polls or waits, and may call any method of any DAT object.
 */
@FunctionalInterface
public interface EventHandler {
    /**
     * Handles one event.
     *
     * @param event valid only during this call, because the object is reused. To keep the event, call
     *     {@link Event#copy}
     */
    void onEvent(Event event);
}
