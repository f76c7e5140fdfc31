package org.jdapl.dat;

import java.time.Duration;
import java.util.Optional;

/**
 * Lets one thread wait for several dispatchers (C's CNO). Closing it ({@code dat_cno_free}) detaches them, leaves them
 * open, and ends a wait with {@code ABORT}.
 */
public interface NotificationObject extends DatObject {
    /** Returns the adapter that this object belongs to ({@code dat_cno_query}). */
    InterfaceAdapter adapter();

    /** Attaches a dispatcher, and detaches it from any other notification object ({@code dat_evd_modify_cno}). */
    void attach(EventDispatcher dispatcher);

    /** Detaches a dispatcher, if it is attached here. */
    void detach(EventDispatcher dispatcher);

    /**
     * Waits until an attached dispatcher has an event and no waiter of its own, and returns that dispatcher
     * ({@code dat_cno_wait}). It takes no event. Dispatchers that have events are returned in turn.
     *
     * @return empty after the timeout or a {@link #wakeUp}
     */
    Optional<EventDispatcher> await(Duration timeout) throws InterruptedException;

    /** Ends a current wait, or else the next one that finds no event, as a timeout would. */
    void wakeUp();
}
