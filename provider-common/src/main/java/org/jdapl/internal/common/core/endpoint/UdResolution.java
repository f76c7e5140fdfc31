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
    private final EndpointResources resources;
    private final DatIa adapter;
    private final IaAddress peer;
    private final Consumer<UdResolution> onEnd;
    private @Nullable CmConnection connection;
    private Scheduler.@Nullable Timer deadline;
    private @Nullable UdAddressHandle handle;

    /** The private data of the request, on the side that accepts. */
    private byte @Nullable [] requestData;

    private OptionalLong qualifier = OptionalLong.empty();
    private boolean finished;

    UdResolution(EndpointResources resources, IaAddress peer, Consumer<UdResolution> onEnd) {
        this.resources = resources;
        this.peer = peer;
        this.onEnd = onEnd;
        adapter = resources.config.zone().adapter;
    }

    void connect(EndpointStateMachine.Target target, Duration timeout, byte[] privateData) {
        qualifier = OptionalLong.of(target.qualifier());
        connection = adapter.cm.connect(this, target.address(), target.qualifier(), privateData);
        deadline = adapter.scheduler.schedule(
                Checks.nanos(timeout), () -> abandon(EventType.TIMED_OUT, target.timeoutReason(timeout)));
    }

    void accept(CmRequest request, byte[] privateData) {
        requestData = request.privateData();
        connection = request.accept(this, privateData);
    }

    void abandon(EventType type, String reason) {
        abandonCmConnection();
        fail(type, new byte[0], reason);
    }

    @Override
    public QueuePair queuePair() {
        return resources.queuePair;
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
    public void connectQueuePair(QueuePair.ConnectParams params) {
        handle = new UdAddressHandle(
                resources.config.zone(), new QueuePairAddress(params.peer(), params.peerQueuePair()));
    }

    @Override
    public void established(byte[] privateData) {
        abandonCmConnection();
        UdAddressHandle found = Objects.requireNonNull(handle);
        found.whenResolved(
                () -> succeed(found, privateData),
                failure -> ended(EventType.UNREACHABLE, new byte[0], failure.getMessage()));
    }

    @Override
    public void ended(EventType type, byte[] privateData, String reason) {
        connection = null;
        fail(requestData == null ? type : EventType.ACCEPT_COMPLETION_ERROR, privateData, reason);
    }

    private void succeed(UdAddressHandle found, byte[] replyData) {
        if (!finished) {
            finish(
                    requestData == null
                            ? MutableEvent.resolved(
                                    EventType.LISTENER_RESOLVED, resources.endpoint, peer, qualifier, replyData, found)
                            : MutableEvent.resolved(
                                    EventType.REQUESTER_RESOLVED,
                                    resources.endpoint,
                                    peer,
                                    qualifier,
                                    requestData,
                                    found),
                    Counter.CONNECTIONS);
        }
    }

    private void fail(EventType type, byte[] privateData, String reason) {
        if (!finished) {
            if (handle != null) {
                handle.closeNow();
            }
            finish(
                    MutableEvent.connection(type, resources.endpoint, peer, qualifier, privateData, reason),
                    Counter.FAILED_ATTEMPTS);
        }
    }

    private void abandonCmConnection() {
        if (connection != null) {
            connection.abandon();
            connection = null;
        }
    }

    private void finish(MutableEvent event, Counter counter) {
        finished = true;
        if (deadline != null) {
            deadline.cancel();
        }
        onEnd.accept(this);
        resources.endpoint.count(counter);
        adapter.log.outcome(resources.endpoint, peer, event.type(), event.reason());
        resources.config.connectionEvents().add(event);
    }
}
