package org.jdapl.dat;

import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread wait for several dispatchers (C's consumer notification object, CNO). It can notify a waiting thread,
 * a callback, epoll or a {@link java.nio.channels.Selector}.
 *
 * <p>A dispatcher is <em>ready</em> while it is {@linkplain EventDispatcher#setEnabled enabled}, has an event that
 * would wake a waiting thread, and has no thread waiting on it directly. No method of this interface takes an event, so
 * poll the ready dispatcher yourself.
 *
 * <p>To use an event loop, register {@link #channel} or {@link #fileDescriptor} with the loop once. In each round of
 * the loop, call {@link #arm}, select, and then poll the dispatchers.
 *
 * <p>The cost of a call depends on the number of busy dispatchers, and not on the number of idle dispatchers. To
 * achieve this when more than 16 dispatchers are attached, calls stop polling the idle dispatchers, and a thread of the
 * adapter watches them instead. The first event of an idle dispatcher is then delayed by the time to wake that thread.
 * The same delay applies with any number of dispatchers while another thread sleeps on this object.
 *
 * <p>Closing this object ({@code dat_cno_free}) detaches the dispatchers but leaves them open, and closes the file
 * descriptor and the channel. A wait that is in progress throws {@code ABORT}.
 */
public interface NotificationObject extends DatObject {
    /** Returns the adapter that this object belongs to ({@code dat_cno_query}). */
    InterfaceAdapter adapter();

    /** Attaches a dispatcher, and detaches it from any other notification object ({@code dat_evd_modify_cno}). */
    void attach(EventDispatcher dispatcher);

    /** Detaches a dispatcher, if it is attached to this object. */
    void detach(EventDispatcher dispatcher);

    /**
     * Returns a dispatcher that is ready, if there is one, without waiting ({@code dat_cno_trigger}). If several are
     * ready, successive calls return them in round-robin order.
     */
    Optional<EventDispatcher> poll();

    /**
     * Waits until a dispatcher is ready, and returns that dispatcher ({@code dat_cno_wait}). If several are ready,
     * successive calls return them in round-robin order.
     *
     * @return empty after the timeout, after a {@link #wakeUp}, or if the last attached dispatcher is closed during the
     *     wait
     */
    Optional<EventDispatcher> await(Duration timeout) throws InterruptedException;

    /** Sets the longest time that a wait spins before it sleeps, as {@link EventDispatcher#setSpinLimit} does. */
    default void setSpinLimit(Duration limit) {
        Objects.requireNonNull(limit, "limit");
    }

    /**
     * Makes a current wait return as if it had timed out. If no thread is waiting, the call applies to the next wait
     * that finds no ready dispatcher.
     */
    void wakeUp();

    /**
     * Sets a callback that is called once, as soon as a dispatcher is ready ({@code dat_cno_modify_agent}). If a
     * dispatcher is already ready, the callback is called without delay. The callback runs on a thread that belongs to
     * this object, and may call any method. To be called again, the callback must set itself again. An exception from
     * the callback is logged.
     *
     * @param callback replaces any callback that has not yet been called. Null cancels that callback
     */
    void setCallback(@Nullable Consumer<EventDispatcher> callback);

    /**
     * Resets the file descriptor and the channel, so that they are readable only once a dispatcher is ready. If a
     * dispatcher is already ready, they become readable at once. They then stay readable until the next call of this
     * method.
     */
    void arm();

    /**
     * Returns a file descriptor for poll or epoll ({@code dat_cno_fd_create}). Do not read from the descriptor or close
     * it: call {@link #arm} to reset it.
     */
    int fileDescriptor();

    /**
     * Returns a non-blocking channel to register with a selector for {@code OP_READ}. Do not read from the channel or
     * close it: call {@link #arm} to reset it.
     */
    SelectableChannel channel();
}
