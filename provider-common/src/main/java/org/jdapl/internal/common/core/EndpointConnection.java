package org.jdapl.internal.common.core;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.handshake.Connection;
import org.jdapl.internal.common.handshake.ConnectionOwner;
import org.jdapl.internal.common.handshake.IncomingRequest;
import org.jdapl.internal.common.handshake.Scheduler;
import org.jspecify.annotations.Nullable;

/** The state machine of an endpoint. All of it runs with the control lock, but for the reports of failure. */
final class EndpointConnection implements ConnectionOwner, QueuePair.Listener {
    private static final byte[] NO_DATA = {};

    private final ReliableEndpoint endpoint;
    private final Adapter adapter;
    private final Dispatcher events;
    private final AtomicReference<@Nullable String> failure = new AtomicReference<>();
    private volatile EndpointState state = EndpointState.UNCONNECTED;
    private volatile @Nullable IaAddress remoteAddress;
    private @Nullable Connection connection;
    private Scheduler.@Nullable Timer deadline;
    private boolean readsAllowed;
    private boolean draining;

    EndpointConnection(ReliableEndpoint endpoint, Adapter adapter, Dispatcher events) {
        this.endpoint = endpoint;
        this.adapter = adapter;
        this.events = events;
    }

    EndpointState state() {
        return state;
    }

    Optional<IaAddress> remoteAddress() {
        return Optional.ofNullable(remoteAddress);
    }

    void connect(IaAddress address, long qualifier, Duration timeout, byte[] privateData) {
        Checks.qualifier(qualifier);
        long nanos = Checks.nanos(timeout);
        if (nanos == 0) {
            throw Checks.invalid("the timeout of a connect must be more than zero");
        }
        byte[] data = Checks.privateData(privateData, adapter.handshake);
        requireUnconnected("connect");
        connection = adapter.handshake.connect(this, address, qualifier, data);
        remoteAddress = address;
        state = EndpointState.ACTIVE_CONNECTION_PENDING;
        deadline = adapter.scheduler.schedule(
                nanos,
                () -> abandon(
                        EventType.TIMED_OUT,
                        "qualifier " + qualifier + " at " + address + " did not answer within " + timeout));
    }

    void accept(IncomingRequest request, byte[] privateData) {
        byte[] data = Checks.privateData(privateData, adapter.handshake);
        requireUnconnected("accept a request");
        connection = request.accept(this, data);
        remoteAddress = request.remoteAddress();
        state = EndpointState.COMPLETION_PENDING;
    }

    void disconnect() {
        switch (state) {
            case UNCONNECTED ->
                throw new DatException(
                        ReturnType.INVALID_STATE, endpoint + " is UNCONNECTED, so there is nothing to disconnect");
            case ACTIVE_CONNECTION_PENDING, COMPLETION_PENDING ->
                abandon(EventType.DISCONNECTED, "this side gave up the attempt");
            case CONNECTED -> tellPeer();
            case DISCONNECT_PENDING -> stopDraining();
            case DISCONNECTED -> {}
        }
    }

    void disconnectGracefully(long nanos) {
        if (state == EndpointState.CONNECTED) {
            state = EndpointState.DISCONNECT_PENDING;
            draining = true;
            endpoint.requests.dispatcher.watch(true);
            deadline = adapter.scheduler.schedule(nanos, this::stopDraining);
            endpoint.requests.drain(() -> adapter.scheduler.execute(this::stopDraining));
        } else if (state != EndpointState.DISCONNECT_PENDING) {
            disconnect();
        }
    }

    void close() {
        if (state == EndpointState.UNCONNECTED) {
            endpoint.pair.stop();
            state = EndpointState.DISCONNECTED;
        } else {
            abandon(EventType.DISCONNECTED, "this side closed the endpoint");
        }
    }

    @Override
    public QueuePair queuePair() {
        return endpoint.pair;
    }

    @Override
    public int rdmaReadsIn() {
        return endpoint.options().rdmaReadsIn();
    }

    @Override
    public int rdmaReadsOut() {
        return endpoint.options().rdmaReadsOut();
    }

    @Override
    public void connectQueuePair(QueuePair.Terms terms) {
        endpoint.pair.connect(terms);
        readsAllowed = terms.rdmaReadsOut() > 0;
    }

    @Override
    public void established(byte[] privateData) {
        if (state != EndpointState.ACTIVE_CONNECTION_PENDING && state != EndpointState.COMPLETION_PENDING) {
            return;
        }
        cancelWaits();
        endpoint.requests.open(readsAllowed);
        announce(EventType.ESTABLISHED, privateData, "");
        endpoint.requests.releaseEarlyCompletions();
        endpoint.receives.releaseEarlyCompletions();
    }

    @Override
    public void ended(EventType type, byte[] privateData, String reason) {
        if (state != EndpointState.DISCONNECTED) {
            endpoint.pair.stop();
            finish(asSeenHere(type), privateData, reason);
        }
    }

    /** Hears, with a queue lock, that one of the endpoint's own operations has failed. */
    void operationFailed(String reason) {
        if (failure.compareAndSet(null, reason)) {
            adapter.scheduler.execute(() -> abandonFromAfar(EventType.BROKEN, reason));
        }
    }

    @Override
    public void broken(String reason) {
        adapter.scheduler.execute(() -> {
            if (!endpoint.isClosed()) {
                adapter.reportAsync(EventType.ENDPOINT_BROKEN, endpoint, reason);
            }
        });
        operationFailed(reason);
    }

    @Override
    public void peerLeft(boolean orderly) {
        if (orderly) {
            // A peer that stopped its queue pair had connected it, though its last word may still be on the way.
            adapter.scheduler.execute(() -> {
                if (state == EndpointState.COMPLETION_PENDING) {
                    established(NO_DATA);
                }
            });
        }
        adapter.scheduler.execute(() -> abandonFromAfar(
                orderly ? EventType.DISCONNECTED : EventType.BROKEN,
                "the peer at " + remoteAddress
                        + (orderly ? " has closed its adapter" : " went away without disconnecting")));
    }

    private void stopDraining() {
        if (draining) {
            tellPeer();
        }
    }

    private void tellPeer() {
        cancelWaits();
        state = EndpointState.DISCONNECT_PENDING;
        endpoint.pair.stop();
        endpoint.requests.flush(EndpointQueue.Mode.REFUSING);
        endpoint.receives.flush(EndpointQueue.Mode.FLUSHING);
        Objects.requireNonNull(connection).disconnect();
    }

    /** Ends the connection for a cause on this side. */
    private void abandon(EventType type, String reason) {
        if (stopAndAbandon()) {
            finish(type, NO_DATA, reason);
        }
    }

    /** Ends the connection for a cause that the device has reported. */
    private void abandonFromAfar(EventType type, String reason) {
        if (stopAndAbandon()) {
            finish(asSeenHere(type), NO_DATA, reason);
        }
    }

    private boolean stopAndAbandon() {
        if (connection == null) {
            return false;
        }
        endpoint.pair.stop();
        connection.abandon();
        return true;
    }

    /** The handshake's last message may be slower than data, and data shows that the connection was made. */
    private EventType asSeenHere(EventType type) {
        if (state == EndpointState.COMPLETION_PENDING
                && (failure.get() != null || endpoint.receives.hasEarlyCompletions())) {
            established(NO_DATA);
        }
        return state == EndpointState.COMPLETION_PENDING ? EventType.ACCEPT_COMPLETION_ERROR : type;
    }

    private void finish(EventType type, byte[] privateData, String reason) {
        connection = null;
        cancelWaits();
        if (endpoint.receives.hasEarlyCompletions()) {
            established(NO_DATA);
        }
        // A post that races with a close must not put a completion behind the terminal event.
        EndpointQueue.Mode afterwards = endpoint.isClosed() ? EndpointQueue.Mode.CLOSED : EndpointQueue.Mode.FLUSHING;
        endpoint.requests.flush(afterwards);
        endpoint.receives.flush(afterwards);
        // A side whose operation failed hears that, even if the peer's disconnect came first.
        String failed = failure.get();
        if (failed != null && type == EventType.DISCONNECTED) {
            announce(EventType.BROKEN, NO_DATA, failed);
        } else {
            announce(type, privateData, reason);
        }
    }

    private void cancelWaits() {
        if (deadline != null) {
            deadline.cancel();
            deadline = null;
        }
        if (draining) {
            draining = false;
            endpoint.requests.dispatcher.watch(false);
        }
    }

    private void announce(EventType type, byte[] privateData, String reason) {
        EventRecord event = EventRecord.connection(type, endpoint, privateData, reason);
        adapter.log.connection(() -> event + " (peer " + remoteAddress + ")");
        // One step, so that whoever sees the new state also finds its event.
        events.lock.run(() -> {
            state = type.isTerminal() ? EndpointState.DISCONNECTED : EndpointState.CONNECTED;
            events.append().set(event);
        });
    }

    private void requireUnconnected(String action) {
        if (state != EndpointState.UNCONNECTED) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    endpoint + " is " + state + ", and can " + action
                            + " only when it is UNCONNECTED; create a new one");
        }
    }
}
