package org.jdapl.dat;

/** Takes the events of a poll, on the polling thread. It may call any method of any object. */
@FunctionalInterface
public interface EventHandler {
    /**
     * Handles one event.
     *
     * @param event a view that is reused after this call returns; keep {@link Event#copy} instead
     */
    void onEvent(Event event);
}
