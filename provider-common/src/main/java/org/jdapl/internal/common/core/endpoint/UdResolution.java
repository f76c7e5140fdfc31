package org.jdapl.internal.common.core.endpoint;

import java.time.Duration;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jdapl.dat.Counter;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.core.DatIa;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.event.MutableEvent;
import org.jdapl.internal.common.core.queue.UdAddressHandle;
import org.jdapl.internal.common.device.QueuePair;
import org.jspecify.annotations.Nullable;

/** One connect or accept of a datagram endpoint. It ends with one event. All of it runs with the control lock. */
final class UdResolution implements CmEndpoint {
    private final EndpointResources parts;
    private final DatIa adapter;
    private final IaAddress peer;
    private final Consumer<UdResolution> onEnd;
    private @Nullable CmConnection connection;
    private Scheduler.@Nullable Timer deadline;
    private @Nullable UdAddressHandle handle;

    /** The private data of the request, on the side that accepts. */
    private byte @Nullable [] requestData;

    private OptionalLong qualifier = OptionalLong.empty();
    private boolean over;

    UdResolution(EndpointResources parts, IaAddress peer, Consumer<UdResolution> onEnd) {
        this.parts = parts;
        this.peer = peer;
        this.onEnd = onEnd;
        adapter = parts.plan.zone().adapter;
    }

    void connect(EndpointStateMachine.Target target, Duration timeout, byte[] privateData) {
        qualifier = OptionalLong.of(target.qualifier());
        connection = adapter.handshake.connect(this, target.address(), target.qualifier(), privateData);
        deadline = adapter.scheduler.schedule(
                Checks.nanos(timeout), () -> abandon(EventType.TIMED_OUT, target.silence(timeout)));
    }

    void accept(CmRequest request, byte[] privateData) {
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
    public void connectQueuePair(QueuePair.ConnectParams terms) {
        handle = new UdAddressHandle(parts.plan.zone(), new QueuePairAddress(terms.peer(), terms.peerQueuePair()));
    }

    @Override
    public void established(byte[] privateData) {
        leaveHandshake();
        UdAddressHandle found = Objects.requireNonNull(handle);
        found.whenFound(
                () -> announce(found, privateData),
                failure -> ended(EventType.UNREACHABLE, new byte[0], failure.getMessage()));
    }

    @Override
    public void ended(EventType type, byte[] privateData, String reason) {
        connection = null;
        fail(requestData == null ? type : EventType.ACCEPT_COMPLETION_ERROR, privateData, reason);
    }

    private void announce(UdAddressHandle found, byte[] replyData) {
        if (!over) {
            finish(
                    requestData == null
                            ? MutableEvent.resolved(
                                    EventType.LISTENER_RESOLVED, parts.endpoint, peer, qualifier, replyData, found)
                            : MutableEvent.resolved(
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
                    MutableEvent.connection(type, parts.endpoint, peer, qualifier, privateData, reason),
                    Counter.FAILED_ATTEMPTS);
        }
    }

    private void leaveHandshake() {
        if (connection != null) {
            connection.abandon();
            connection = null;
        }
    }

    private void finish(MutableEvent event, Counter counter) {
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
