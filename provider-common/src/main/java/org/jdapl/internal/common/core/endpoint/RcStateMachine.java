package org.jdapl.internal.common.core.endpoint;

import java.lang.annotation.Target;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jdapl.dat.Counter;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.core.event.MutableEvent;
import org.jdapl.internal.common.core.queue.PostingQueue;
import org.jdapl.internal.common.core.queue.SubmittingQueue;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.os.Futures;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of a reliable (RC) endpoint, for one connection. The device reports failures from any thread, and
 * those reports are passed to the control thread.
 */
final class RcStateMachine implements CmEndpoint, EndpointStateMachine {
    private static final byte[] NO_DATA = {};

    /**
     * How long a side whose QP has rejected the peer's request waits for the peer to end the connection. A disconnect
     * from this side could overtake the device's NAK, and the peer's request would then be flushed without a cause.
     */
    private static final long NAK_GRACE_NANOS = 200_000_000;

    /** How long after the timeout of a graceful disconnect the event still waits for the peer to confirm. */
    private static final long CONFIRMATION_GRACE_NANOS = 50_000_000;

    private final DatEp endpoint;
    private final EndpointResources resources;
    private final AdapterContext adapter;
    private final Scheduler scheduler;
    private final EndpointConfig config;
    private final PostingQueue requests;
    private final PostingQueue receives;
    private final DatEvd connectionEvd;
    private final AtomicReference<@Nullable String> failure = new AtomicReference<>();
    private volatile EndpointState state = EndpointState.UNCONNECTED;
    private volatile @Nullable IaAddress remoteAddress;
    private volatile @Nullable Target target;
    private @Nullable CmConnection connection;
    private Scheduler.@Nullable Timer deadline;
    private Scheduler.@Nullable Timer confirmationDeadline;
    private boolean readsAllowed;
    private boolean bindsAllowed;
    private boolean draining;
    private @Nullable CmStart start;

    /** Whether the connection has ended, although its terminal event may still wait for the QP to stop. */
    private boolean ended;

    RcStateMachine(EndpointResources resources) {
        this.resources = resources;
        endpoint = resources.endpoint;
        config = resources.config;
        requests = resources.requests;
        receives = resources.receives;
        adapter = config.adapter();
        scheduler = adapter.scheduler();
        connectionEvd = config.connectionEvd();
    }

    @Override
    public EndpointState state() {
        return state;
    }

    @Override
    public void setState(EndpointState next) {
        assert adapter.holdsControlLock();
        state = next;
    }

    @Override
    public Optional<IaAddress> remoteAddress() {
        return Optional.ofNullable(remoteAddress);
    }

    @Override
    public Optional<Target> target() {
        return Optional.ofNullable(target);
    }

    @Override
    public CmStart connect(Target listener, Duration timeout, byte[] privateData) {
        assert adapter.holdsControlLock();
        EndpointState before = state;
        CmConnection begun = adapter.cm().connect(this, listener.address(), listener.qualifier(), privateData);
        target = listener;
        remoteAddress = listener.address();
        state = EndpointState.ACTIVE_CONNECTION_PENDING;
        deadline = scheduler.schedule(
                Checks.nanos(timeout), () -> abandon(EventType.TIMED_OUT, listener.timeoutReason(timeout, begun)));
        return watch(begun, before, () -> {});
    }

    @Override
    public CmStart accept(CmRequest request, byte[] privateData) {
        assert adapter.holdsControlLock();
        EndpointState before = state;
        CmConnection begun = request.accept(this, privateData);
        remoteAddress = request.remoteAddress();
        state = EndpointState.COMPLETION_PENDING;
        return watch(begun, before, request::refuse);
    }

    @Override
    public void disconnect() {
        assert adapter.holdsControlLock();
        if (ended) {
            return;
        }
        switch (state) {
            case UNCONNECTED, RESERVED, PASSIVE_CONNECTION_PENDING, TENTATIVE_CONNECTION_PENDING ->
                throw new DatException(
                        ReturnType.INVALID_STATE, endpoint + " is " + state + ", so there is nothing to disconnect");
            case ACTIVE_CONNECTION_PENDING, COMPLETION_PENDING ->
                abandon(EventType.DISCONNECTED, "this side gave up the connection attempt");
            case CONNECTED -> sendDisconnect();
            case DISCONNECT_PENDING -> stopDraining();
            case DISCONNECTED -> {}
        }
    }

    @Override
    public void disconnectGracefully(long nanos) {
        assert adapter.holdsControlLock();
        if (state == EndpointState.CONNECTED && !ended) {
            state = EndpointState.DISCONNECT_PENDING;
            draining = true;
            requests.dispatcher().requestAsyncProgress(true);
            deadline = scheduler.schedule(nanos, this::stopDraining);
            confirmationDeadline = scheduler.schedule(
                    Math.max(nanos, nanos + CONFIRMATION_GRACE_NANOS),
                    () -> abandon(
                            EventType.DISCONNECTED,
                            "this side disconnected, and the peer at " + remoteAddress
                                    + " had not confirmed the disconnect by the timeout"));
            requests.drain(() -> scheduler.execute(this::stopDraining));
        } else if (state != EndpointState.DISCONNECT_PENDING) {
            disconnect();
        }
    }

    @Override
    public void close() {
        assert adapter.holdsControlLock();
        abandon(EventType.DISCONNECTED, "this side closed the endpoint");
        resources.steps.add(() -> state = EndpointState.DISCONNECTED);
    }

    @Override
    public QueuePair queuePair() {
        return resources.queuePair();
    }

    @Override
    public void split() {
        resources.split();
    }

    @Override
    public int rdmaReadsIn() {
        return config.options().rdmaReadsIn();
    }

    @Override
    public int rdmaReadsOut() {
        return config.options().rdmaReadsOut();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    public void connectQueuePair(QueuePair.ConnectParams params) {
        assert adapter.holdsControlLock();
        queuePair().connect(params);
        readsAllowed = params.rdmaReadsOut() > 0;
        bindsAllowed = params.duty() == QueuePair.Duty.BOTH;
        queuePair().connected().whenComplete((connected, error) -> {
            if (error != null) {
                scheduler.execute(() -> abandonOnDeviceReport(
                        EventType.UNREACHABLE,
                        "the queue pair could not be connected: "
                                + Futures.failureIn(error).getMessage()));
            }
        });
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // connectQueuePair handles a failure.
    public void whenConnected(Runnable task) {
        assert adapter.holdsControlLock();
        CompletableFuture<Void> connected = queuePair().connected();
        if (connected.isDone() && !connected.isCompletedExceptionally()) {
            task.run();
        } else {
            connected.thenRun(() -> scheduler.execute(() -> {
                if (connection != null) {
                    task.run();
                }
            }));
        }
    }

    @Override
    public void established(byte[] privateData) {
        assert adapter.holdsControlLock();
        if (state != EndpointState.ACTIVE_CONNECTION_PENDING && state != EndpointState.COMPLETION_PENDING) {
            return;
        }
        cancelDeadlineAndDrain();
        if (!endpoint.isClosed()) {
            requests.open(readsAllowed, bindsAllowed);
        }
        postEvent(EventType.ESTABLISHED, privateData, "");
        requests.releaseEarlyCompletions();
        receives.releaseEarlyCompletions();
    }

    @Override
    public void ended(EventType type, byte[] privateData, String reason) {
        assert adapter.holdsControlLock();
        if (!ended && state != EndpointState.DISCONNECTED) {
            markEnded();
            resources.afterStop(() -> finish(resolveOutcome(type), privateData, reason));
        }
    }

    @Override
    public void operationFailed(String reason) {
        if (failure.compareAndSet(null, reason)) {
            long wait = requests.hasFailed() ? 0 : NAK_GRACE_NANOS;
            // The control thread writes the log, because this thread may hold a queue lock.
            scheduler.execute(() -> adapter.log().failure(() -> endpoint + " (peer " + remoteAddress + "): " + reason));
            scheduler.schedule(wait, () -> abandonOnDeviceReport(EventType.BROKEN, reason));
        }
    }

    @Override
    public void broken(String reason) {
        scheduler.execute(() -> {
            if (!endpoint.isClosed()) {
                adapter.reportAsync(EventType.ENDPOINT_BROKEN, endpoint, reason);
            }
        });
        operationFailed(reason);
    }

    @Override
    public void peerLeft(boolean orderly) {
        if (orderly) {
            // A peer that stopped its QP had connected it, though its last CM message may still be on the way.
            scheduler.execute(() -> {
                if (state == EndpointState.COMPLETION_PENDING) {
                    established(NO_DATA);
                }
            });
        }
        scheduler.execute(() -> abandonOnDeviceReport(
                orderly ? EventType.DISCONNECTED : EventType.BROKEN,
                "the peer at " + remoteAddress
                        + (orderly ? " has closed its adapter" : " went away without disconnecting")));
    }

    @Override
    public void peerUnreachable(String reason) {
        scheduler.execute(() ->
                abandonOnDeviceReport(EventType.BROKEN, "the peer at " + remoteAddress + " is unreachable: " + reason));
    }

    private void stopDraining() {
        assert adapter.holdsControlLock();
        if (draining) {
            sendDisconnect();
        }
    }

    private void sendDisconnect() {
        assert adapter.holdsControlLock();
        cancelDeadlineAndDrain();
        state = EndpointState.DISCONNECT_PENDING;
        requests.rejectPosts(false);
        resources.afterStop(() -> {
            String reason = "this side disconnected";
            requests.flush(modeUnlessClosed(SubmittingQueue.Mode.REJECTING), reason);
            receives.flush(modeUnlessClosed(SubmittingQueue.Mode.FLUSHING), reason);
        });
        Objects.requireNonNull(connection).disconnect();
    }

    /** Ends the connection for a cause on this side. */
    private void abandon(EventType type, String reason) {
        stopAndAbandon(() -> finish(type, NO_DATA, reason));
    }

    /** Ends the connection for a cause that the device has reported. */
    private void abandonOnDeviceReport(EventType type, String reason) {
        stopAndAbandon(() -> finish(resolveOutcome(type), NO_DATA, reason));
    }

    private void stopAndAbandon(Runnable finish) {
        assert adapter.holdsControlLock();
        CmConnection abandoned = connection;
        if (abandoned != null) {
            markEnded();
            resources.afterStop(() -> {});
            abandoned.abandon();
            resources.steps.add(finish);
        }
    }

    private void markEnded() {
        assert adapter.holdsControlLock();
        ended = true;
        connection = null;
        cancelDeadlineAndDrain();
        if (confirmationDeadline != null) {
            confirmationDeadline.cancel();
        }
        if (start != null) {
            start.attemptEnded();
        }
    }

    /** @param onLateRefusal tells the peer, if the CM refuses after the application's call has returned */
    private CmStart watch(CmConnection begun, EndpointState before, Runnable onLateRefusal) {
        connection = begun;
        start = new CmStart(
                endpoint,
                begun,
                () -> {
                    cancelDeadlineAndDrain();
                    connection = null;
                    target = null;
                    remoteAddress = null;
                    state = before;
                },
                reason -> {
                    onLateRefusal.run();
                    ended(EventType.UNREACHABLE, NO_DATA, reason);
                });
        return start;
    }

    /** A post that races with a close must not put a completion behind the terminal event. */
    private SubmittingQueue.Mode modeUnlessClosed(SubmittingQueue.Mode mode) {
        return endpoint.isClosed() ? SubmittingQueue.Mode.CLOSED : mode;
    }

    /**
     * Returns the event that ends the connection on this side. Data can overtake the CM's last message, and proves that
     * the connection was established.
     */
    private EventType resolveOutcome(EventType type) {
        assert adapter.holdsControlLock();
        if (state == EndpointState.COMPLETION_PENDING && (failure.get() != null || receives.hasEarlyCompletions())) {
            established(NO_DATA);
        }
        return state == EndpointState.COMPLETION_PENDING ? EventType.ACCEPT_COMPLETION_ERROR : type;
    }

    private void finish(EventType type, byte[] privateData, String reason) {
        assert adapter.holdsControlLock();
        if (receives.hasEarlyCompletions()) {
            established(NO_DATA);
        }
        // A side whose operation failed gets BROKEN, even if the peer's disconnect came first.
        String failed = type == EventType.DISCONNECTED ? failure.get() : null;
        EventType outcome = failed == null ? type : EventType.BROKEN;
        String cause = failed == null ? reason : failed;
        String flushReason = "the connection ended before the operation completed, with the event " + outcome
                + (cause.isEmpty() ? "" : ": " + cause);
        requests.flush(modeUnlessClosed(SubmittingQueue.Mode.FLUSHING), flushReason);
        receives.flush(modeUnlessClosed(SubmittingQueue.Mode.FLUSHING), flushReason);
        config.windows().revokeThrough(requests);
        postEvent(outcome, privateData, cause);
    }

    private void cancelDeadlineAndDrain() {
        assert adapter.holdsControlLock();
        if (deadline != null) {
            deadline.cancel();
            deadline = null;
        }
        if (draining) {
            draining = false;
            requests.dispatcher().requestAsyncProgress(false);
        }
    }

    private void postEvent(EventType type, byte[] privateData, String reason) {
        assert adapter.holdsControlLock();
        MutableEvent event = MutableEvent.connection(
                type,
                endpoint,
                remoteAddress,
                target().stream().mapToLong(Target::qualifier).findAny(),
                privateData,
                reason);
        count(type);
        adapter.log().outcome(endpoint, remoteAddress, type, reason);
        // Both change under the queue lock, so that a thread which sees the new state also finds its event.
        connectionEvd.lock().run(() -> {
            state = type.isTerminal() ? EndpointState.DISCONNECTED : EndpointState.CONNECTED;
            connectionEvd.append(true).set(event);
        });
    }

    private void count(EventType outcome) {
        if (outcome == EventType.ESTABLISHED) {
            endpoint.count(Counter.CONNECTIONS);
        } else if (state == EndpointState.ACTIVE_CONNECTION_PENDING || state == EndpointState.COMPLETION_PENDING) {
            endpoint.count(Counter.FAILED_ATTEMPTS);
        } else if (outcome == EventType.BROKEN) {
            endpoint.count(Counter.BROKEN_CONNECTIONS);
        }
    }
}
