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
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.event.MutableEvent;
import org.jdapl.internal.common.core.queue.UdAddressHandle;
import org.jdapl.internal.common.device.QueuePair;
import org.jspecify.annotations.Nullable;

/**
 * One connect or accept of a datagram (UD) endpoint, which only resolves the peer's address. It ends with one event.
 */
final class UdResolution implements CmEndpoint {
    private final EndpointResources resources;
    private final AdapterContext adapter;
    private final DatEp endpoint;
    private final EndpointConfig config;
    private final IaAddress peer;
    private final Consumer<UdResolution> onEnd;
    private @Nullable CmConnection connection;
    private Scheduler.@Nullable Timer deadline;
    private @Nullable UdAddressHandle handle;

    /** The private data of the request, on the side that accepts. */
    private byte @Nullable [] requestData;

    private OptionalLong qualifier = OptionalLong.empty();
    private @Nullable CmStart start;
    private boolean finished;

    UdResolution(EndpointResources resources, IaAddress peer, Consumer<UdResolution> onEnd) {
        this.resources = resources;
        this.peer = peer;
        this.onEnd = onEnd;
        endpoint = resources.endpoint;
        config = resources.config;
        adapter = config.adapter();
    }

    CmStart connect(EndpointStateMachine.Target target, Duration timeout, byte[] privateData) {
        assert adapter.holdsControlLock();
        qualifier = OptionalLong.of(target.qualifier());
        CmConnection begun = adapter.cm().connect(this, target.address(), target.qualifier(), privateData);
        deadline = adapter.scheduler()
                .schedule(
                        Checks.nanos(timeout),
                        () -> abandon(EventType.TIMED_OUT, target.timeoutReason(timeout, begun)));
        return watch(begun, () -> {});
    }

    CmStart accept(CmRequest request, byte[] privateData) {
        assert adapter.holdsControlLock();
        requestData = request.privateData();
        return watch(request.accept(this, privateData), request::refuse);
    }

    void abandon(EventType type, String reason) {
        assert adapter.holdsControlLock();
        abandonCmConnection();
        fail(type, new byte[0], reason);
    }

    @Override
    public QueuePair queuePair() {
        return resources.queuePair();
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
        assert adapter.holdsControlLock();
        handle = config.addressHandles().create(new QueuePairAddress(params.peer(), params.peerQueuePair()));
    }

    @Override
    public void established(byte[] privateData) {
        assert adapter.holdsControlLock();
        abandonCmConnection();
        UdAddressHandle resolved = Objects.requireNonNull(handle);
        resolved.whenResolved(
                () -> succeed(resolved, privateData),
                failure -> ended(EventType.UNREACHABLE, new byte[0], failure.getMessage()));
    }

    @Override
    public void ended(EventType type, byte[] privateData, String reason) {
        assert adapter.holdsControlLock();
        connection = null;
        fail(requestData == null ? type : EventType.ACCEPT_COMPLETION_ERROR, privateData, reason);
    }

    private void succeed(UdAddressHandle resolved, byte[] replyData) {
        assert adapter.holdsControlLock();
        if (!finished) {
            finish(
                    requestData == null
                            ? MutableEvent.resolved(
                                    EventType.LISTENER_RESOLVED, endpoint, peer, qualifier, replyData, resolved)
                            : MutableEvent.resolved(
                                    EventType.REQUESTER_RESOLVED, endpoint, peer, qualifier, requestData, resolved),
                    Counter.CONNECTIONS);
        }
    }

    private void fail(EventType type, byte[] privateData, String reason) {
        assert adapter.holdsControlLock();
        if (!finished) {
            if (handle != null) {
                handle.closeNow();
            }
            finish(
                    MutableEvent.connection(type, endpoint, peer, qualifier, privateData, reason),
                    Counter.FAILED_ATTEMPTS);
        }
    }

    /** @param onLateRefusal tells the peer, if the CM refuses after the application's call has returned */
    private CmStart watch(CmConnection begun, Runnable onLateRefusal) {
        connection = begun;
        start = new CmStart(endpoint, begun, this::forget, reason -> {
            onLateRefusal.run();
            ended(EventType.UNREACHABLE, new byte[0], reason);
        });
        return start;
    }

    private void forget() {
        assert adapter.holdsControlLock();
        finished = true;
        if (deadline != null) {
            deadline.cancel();
        }
        onEnd.accept(this);
    }

    private void abandonCmConnection() {
        if (connection != null) {
            connection.abandon();
            connection = null;
        }
    }

    private void finish(MutableEvent event, Counter counter) {
        forget();
        if (start != null) {
            start.attemptEnded();
        }
        endpoint.count(counter);
        adapter.log().outcome(endpoint, peer, event.type(), event.reason());
        config.connectionEvd().add(event);
    }
}
