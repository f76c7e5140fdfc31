package org.jdapl.internal.common.core;

import java.time.Duration;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jdapl.dat.Counter;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.handshake.Connection;
import org.jdapl.internal.common.handshake.ConnectionOwner;
import org.jdapl.internal.common.handshake.IncomingRequest;
import org.jdapl.internal.common.handshake.QueuePairAddress;
import org.jdapl.internal.common.handshake.Scheduler;
import org.jspecify.annotations.Nullable;

/** One connect or accept of a datagram endpoint. It ends with one event. All of it runs with the control lock. */
final class Resolution implements ConnectionOwner {
    private final EndpointParts parts;
    private final Adapter adapter;
    private final IaAddress peer;
    private final Consumer<Resolution> onEnd;
    private @Nullable Connection connection;
    private Scheduler.@Nullable Timer deadline;
    private @Nullable PeerHandle handle;

    /** The private data of the request, on the side that accepts. */
    private byte @Nullable [] requestData;

    private OptionalLong qualifier = OptionalLong.empty();
    private boolean over;

    Resolution(EndpointParts parts, IaAddress peer, Consumer<Resolution> onEnd) {
        this.parts = parts;
        this.peer = peer;
        this.onEnd = onEnd;
        adapter = parts.plan.zone().adapter;
    }

    void connect(Connector.Target target, Duration timeout, byte[] privateData) {
        qualifier = OptionalLong.of(target.qualifier());
        connection = adapter.handshake.connect(this, target.address(), target.qualifier(), privateData);
        deadline = adapter.scheduler.schedule(
                Checks.nanos(timeout), () -> abandon(EventType.TIMED_OUT, target.silence(timeout)));
    }

    void accept(IncomingRequest request, byte[] privateData) {
        requestData = request.privateData();
        connection = request.accept(this, privateData);
    }

    void abandon(EventType type, String reason) {
        leaveHandshake();
        fail(type, new byte[0], reason);
    }

    @Override
    public QueuePair queuePair() {
        return parts.pair;
    }

    @Override
    public ServiceType serviceType() {
        return ServiceType.DATAGRAM;
    }

    @Override
    public int rdmaReadsIn() {
        return 0;
    }

    @Override
    public int rdmaReadsOut() {
        return 0;
    }

    @Override
    public void connectQueuePair(QueuePair.Terms terms) {
        handle = new PeerHandle(parts.plan.zone(), new QueuePairAddress(terms.peer(), terms.peerQueuePair()));
    }

    @Override
    public void established(byte[] privateData) {
        leaveHandshake();
        PeerHandle found = Objects.requireNonNull(handle);
        found.whenFound(
                () -> announce(found, privateData),
                failure -> ended(EventType.UNREACHABLE, new byte[0], failure.getMessage()));
    }

    @Override
    public void ended(EventType type, byte[] privateData, String reason) {
        connection = null;
        fail(requestData == null ? type : EventType.ACCEPT_COMPLETION_ERROR, privateData, reason);
    }

    private void announce(PeerHandle found, byte[] replyData) {
        if (!over) {
            finish(
                    requestData == null
                            ? EventRecord.resolved(
                                    EventType.LISTENER_RESOLVED, parts.endpoint, peer, qualifier, replyData, found)
                            : EventRecord.resolved(
                                    EventType.REQUESTER_RESOLVED, parts.endpoint, peer, qualifier, requestData, found),
                    Counter.CONNECTIONS);
        }
    }

    private void fail(EventType type, byte[] privateData, String reason) {
        if (!over) {
            if (handle != null) {
                handle.closeNow();
            }
            finish(
                    EventRecord.connection(type, parts.endpoint, peer, qualifier, privateData, reason),
                    Counter.FAILED_ATTEMPTS);
        }
    }

    private void leaveHandshake() {
        if (connection != null) {
            connection.abandon();
            connection = null;
        }
    }

    private void finish(EventRecord event, Counter counter) {
        over = true;
        if (deadline != null) {
            deadline.cancel();
        }
        onEnd.accept(this);
        parts.endpoint.count(counter);
        adapter.log.outcome(parts.endpoint, peer, event.type(), event.reason());
        parts.plan.connectionEvents().add(event);
    }
}
