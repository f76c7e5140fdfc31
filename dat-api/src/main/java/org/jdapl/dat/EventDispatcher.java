package org.jdapl.dat;

import java.time.Duration;
import java.util.Optional;

/**
 * A queue of events (C's EVD). Any number of threads may poll it, or one may wait on it: while that one waits, other
 * waits and polls fail with {@code INVALID_STATE}. A wait spins briefly, then sleeps in the kernel.
 *
 * <p>Closing it ({@code dat_evd_free}) closes the endpoints and service points that use it, refuses the connection requests still in it, and ends a wait with
 * {@code ABORT}.
 */
public interface EventDispatcher extends DatObject {
    /** Returns the adapter that this dispatcher belongs to ({@code dat_evd_query}). */
    InterfaceAdapter adapter();

    /**
     * Returns the largest threshold of a wait, and the number of queued events at which further connection requests are
     * refused. Completions and connection events are never dropped: the depths of the endpoints bound them.
     */
    int capacity();

    /** Takes the next event, if there is one, without waiting ({@code dat_evd_dequeue}). */
    Optional<Event> poll();

    /**
     * Hands events to a handler, without waiting or allocating. If the handler throws, its event counts as taken, the
     * later ones stay queued, and the exception reaches the caller. If it closes this dispatcher, it still gets the events that are queued by then, up to the limit.
     *
     * @param limit the most events to take; at least 1
     * @return how many were taken
     */
    int poll(EventHandler handler, int limit);

    /** Waits for the next event and takes it. Empty after the timeout or a {@link #wakeUp}. */
    default Optional<Event> await(Duration timeout) throws InterruptedException {
        return await(1, timeout);
    }

    /**
     * Waits until {@code threshold} events are queued, then takes the first ({@code dat_evd_wait}). After the timeout
     * or a {@link #wakeUp} it takes none. A zero timeout looks once; one of a century or more never ends.
     */
    Optional<Event> await(int threshold, Duration timeout) throws InterruptedException;

    /**
     * Waits for an event, then polls, without allocating.
     *
     * @return how many events were taken: 0 after the timeout or a {@link #wakeUp}
     */
    int await(EventHandler handler, int limit, Duration timeout) throws InterruptedException;

    /** Returns how many events can be taken now. */
    int size();

    /** Ends the current wait, or else the next one that finds too few events, as a timeout would. Never throws. */
    void wakeUp();
}
