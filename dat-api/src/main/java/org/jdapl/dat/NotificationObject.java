package org.jdapl.dat;

import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells when one of several dispatchers is ready (C's CNO): to a waiting thread, a callback, epoll or a
 * {@link java.nio.channels.Selector}. A dispatcher is ready while it is enabled, has an event that would end a wait,
 * and has no waiter of its own. No method of this interface takes an event.
 *
 * <p>A call costs what the busy dispatchers cost, however many idle ones are attached. With more than 16 attached, a
 * thread of the adapter watches those that have been idle, so the first event of such a dispatcher takes as long as a
 * wake-up to be seen here. The same holds for any number of dispatchers while another thread sleeps on this object.
 *
 * <p>An event loop registers {@link #channel} or {@link #fileDescriptor} once. In each round it calls {@link #arm},
 * selects, and polls the dispatchers.
 *
 * <p>Closing it ({@code dat_cno_free}) detaches the dispatchers, leaves them open, closes the descriptor and the
 * channel, and ends a wait with {@code ABORT}.
 */
public interface NotificationObject extends DatObject {
    /** Returns the adapter that this object belongs to ({@code dat_cno_query}). */
    InterfaceAdapter adapter();

    /** Attaches a dispatcher, and detaches it from any other notification object ({@code dat_evd_modify_cno}). */
    void attach(EventDispatcher dispatcher);

    /** Detaches a dispatcher, if it is attached here. */
    void detach(EventDispatcher dispatcher);

    /** Returns a dispatcher that is ready, without waiting ({@code dat_cno_trigger}). Several are returned in turn. */
    Optional<EventDispatcher> poll();

    /**
     * Waits until a dispatcher is ready, and returns it ({@code dat_cno_wait}). Several are returned in turn.
     *
     * @return empty after the timeout, a {@link #wakeUp}, or the closing of the last attached dispatcher
     */
    Optional<EventDispatcher> await(Duration timeout) throws InterruptedException;

    /** Sets the longest time that a wait spins before it sleeps, as {@link EventDispatcher#setSpinLimit} does. */
    default void setSpinLimit(Duration limit) {
        Objects.requireNonNull(limit, "limit");
    }

    /** Ends a current wait, or else the next wait that finds no event, as a timeout would. */
    void wakeUp();

    /**
     * Sets a callback that a thread of this object calls once, as soon as a dispatcher is ready, which may be at once
     * ({@code dat_cno_modify_agent}). The callback may call any method, and may set itself again. What it throws is
     * logged.
     *
     * @param callback replaces a callback that has not been called; null only cancels
     */
    void setCallback(@Nullable Consumer<EventDispatcher> callback);

    /**
     * Makes the descriptor and the channel unreadable until a dispatcher is ready, which may be at once. They then stay
     * readable until the next call.
     */
    void arm();

    /** Returns a descriptor for poll or epoll ({@code dat_cno_fd_create}). Neither read nor close it. */
    int fileDescriptor();

    /** Returns a non-blocking channel to register with a selector for {@code OP_READ}. Neither read nor close it. */
    SelectableChannel channel();
}
