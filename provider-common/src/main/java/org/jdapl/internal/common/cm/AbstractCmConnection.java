package org.jdapl.internal.common.cm;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.config.Log;
import org.jspecify.annotations.Nullable;

/**
 * The life cycle that the connections of scm, cma, ucm and mcm share: a state, an owner and one timer. A subclass speaks
 * the protocol, and calls {@link #establish} and {@link #end} to report the outcome.
 *
 * <p>The control lock guards all state. The state always changes before the owner is notified, because the owner may call
 * back.
 */
public abstract class AbstractCmConnection implements CmConnection {
    /** Empty private data. */
    protected static final byte[] NO_DATA = {};

    /** The states in their order. A connection may skip a state, but never returns to an earlier one. */
    protected enum State {
        SETTING_UP,
        CONNECTED,
        DISCONNECTING,
        ENDED
    }

    private final Scheduler scheduler;
    private final Log log;
    private final String peerName;
    private State state = State.SETTING_UP;
    private Scheduler.@Nullable Timer timer;

    /** Null before {@link #attach}, and once the owner has abandoned the connection or been notified of its end. */
    private @Nullable CmEndpoint owner;

    /** Why a request failed, kept for an accept that comes later. */
    private String acceptFailure = "";

    /** Creates a connection that has no owner yet. The peer's name is for reasons and log lines. */
    protected AbstractCmConnection(Scheduler scheduler, Log log, String peerName) {
        this.scheduler = scheduler;
        this.log = log;
        this.peerName = peerName;
    }

    /** Asks the peer to disconnect, and arranges a later call of {@link #end}. The state is {@code DISCONNECTING}. */
    protected abstract void onDisconnect();

    /** Ends the connection now or later, since the owner has abandoned it. The state is not {@code ENDED}. */
    protected abstract void onAbandon();

    /** Runs once, when the state has become {@code ENDED} and before the owner is notified. */
    protected void onEnd() {}

    /**
     * Runs once, after {@link #onEnd}. If {@link #end} ended the connection, the owner has stopped its queue pair by now, so
     * this is the place to confirm a disconnect. It runs even if the owner has thrown.
     *
     * @param previous the state before {@code ENDED}
     */
    protected void afterEnd(State previous) {}

    @Override
    public final void disconnect() {
        assert holdsControlLock();
        if (state == State.CONNECTED) {
            startDisconnect();
        }
    }

    @Override
    public final void abandon() {
        assert holdsControlLock();
        owner = null;
        if (state == State.ENDED) {
            // A notification from endSoon may still be pending.
            cancelTimer();
        } else {
            onAbandon();
        }
    }

    /** Ends the connection without notifying the owner. Closing twice is harmless. */
    public final void close() {
        finish(() -> {});
    }

    public final String peerName() {
        return peerName;
    }

    /** Tells whether the current thread holds the control lock. This is for {@code assert} statements. */
    protected final boolean holdsControlLock() {
        return scheduler.holdsControlLock();
    }

    protected final State state() {
        assert holdsControlLock();
        return state;
    }

    protected final boolean hasEnded() {
        return state() == State.ENDED;
    }

    /** Sets the endpoint that is notified of the outcome. */
    protected final void attach(CmEndpoint endpoint) {
        assert holdsControlLock();
        owner = endpoint;
    }

    /** Returns the owner, which must be attached and must not have abandoned the connection. */
    protected final CmEndpoint owner() {
        assert holdsControlLock();
        return Objects.requireNonNull(owner);
    }

    /** Replaces the timer. With a delay of 0 the task runs once the current call has returned. */
    protected final void setTimer(long millis, Runnable task) {
        cancelTimer();
        timer = scheduler.schedule(TimeUnit.MILLISECONDS.toNanos(millis), task);
    }

    protected final void cancelTimer() {
        assert holdsControlLock();
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    /** Continues the set-up once the owner's queue pairs are connected, unless the set-up has ended by then. */
    protected final void whenConnected(Runnable next) {
        owner().whenConnected(() -> {
            if (state() == State.SETTING_UP) {
                next.run();
            }
        });
    }

    /** Enters {@code CONNECTED}, cancels the timer and notifies the owner. */
    protected final void establish(byte[] privateData) {
        enter(State.CONNECTED);
        log.connection(() -> "connected to " + peerName);
        owner().established(privateData);
    }

    /** Enters {@code DISCONNECTING}. Unlike {@link #disconnect}, this method also works during the set-up. */
    protected final void startDisconnect() {
        enter(State.DISCONNECTING);
        onDisconnect();
    }

    protected final void end(EventType type, String reason) {
        end(type, NO_DATA, reason);
    }

    /** Ends the connection, and notifies the owner unless it has abandoned the connection or has been notified already. */
    protected final void end(EventType type, byte[] privateData, String reason) {
        finish(() -> {
            CmEndpoint endpoint = owner;
            owner = null;
            log.connection(() -> type + ": " + reason);
            if (endpoint != null) {
                endpoint.ended(type, privateData, reason);
            }
        });
    }

    /** Ends the connection now, and notifies the owner later. This is for a failure inside one of the owner's own calls. */
    protected final void endSoon(EventType type, String reason) {
        close();
        setTimer(0, () -> end(type, reason));
    }

    /** Ends the set-up on the passive side. If the request has not been accepted yet, a later accept reports the reason. */
    protected final void failRequest(String reason) {
        acceptFailure = reason;
        end(EventType.ACCEPT_COMPLETION_ERROR, reason);
    }

    /**
     * Takes the first step of an accept, once the owner is attached. If the request has failed earlier or the queue pair
     * cannot be connected, the owner gets an accept error after the current call has returned.
     *
     * @param connectQueuePair connects the owner's queue pair, or returns why that failed
     * @param reject rejects the request and closes the connection
     * @return whether the caller should send the reply
     */
    protected final boolean tryAccept(Supplier<Optional<String>> connectQueuePair, Runnable reject) {
        if (!hasEnded()) {
            Optional<String> failure = connectQueuePair.get();
            if (failure.isPresent()) {
                acceptFailure = failure.get();
                reject.run();
            }
        }
        if (hasEnded()) {
            endSoon(EventType.ACCEPT_COMPLETION_ERROR, acceptFailure);
            return false;
        }
        return true;
    }

    private void enter(State next) {
        cancelTimer();
        state = next;
    }

    private void finish(Runnable notifyOwner) {
        State previous = state();
        enter(State.ENDED);
        if (previous == State.ENDED) {
            notifyOwner.run();
            return;
        }
        onEnd();
        try {
            notifyOwner.run();
        } finally {
            afterEnd(previous);
        }
    }
}
