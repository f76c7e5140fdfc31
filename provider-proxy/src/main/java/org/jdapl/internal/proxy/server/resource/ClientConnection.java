package org.jdapl.internal.proxy.server.resource;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.proxy.server.dispatch.OutboundQueue;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Notices.Agreed;
import org.jdapl.internal.proxy.wire.Notices.AwaitingReady;
import org.jdapl.internal.proxy.wire.Notices.Ended;
import org.jdapl.internal.proxy.wire.Notices.Established;
import org.jdapl.internal.proxy.wire.Requests.Owner;
import org.jspecify.annotations.Nullable;

/** Stands in for a client's endpoint in one connection or attempt, and forwards the CM's callbacks as notices. */
final class ClientConnection extends ClientResource implements CmEndpoint {
    private final ClientContext context;
    private final OutboundQueue outbound;
    private final Owner endpoint;
    private final Runnable reportRepeats;

    /** True in MSS mode, where a QP in the client's process does the receiving. */
    private final boolean clientReceives;

    private final boolean reliable;
    private final @Nullable ClientQueuePair qp;
    private final CmConnection connection;
    private @Nullable Runnable whenReady;
    private boolean connected;
    private boolean over;

    ClientConnection(
            ClientContext context,
            int id,
            Owner endpoint,
            Function<CmEndpoint, CmConnection> start,
            Runnable reportRepeats) {
        super(Kind.CONNECTION, id);
        assert context.holdsControlLock();
        this.context = context;
        this.endpoint = endpoint;
        this.reportRepeats = reportRepeats;
        outbound = context.outbound();
        clientReceives = context.transport().locality() == Locality.MSS;
        reliable = endpoint.type() == ServiceType.RELIABLE;
        qp = clientReceives && !reliable ? null : context.table().get(endpoint.qp(), ClientQueuePair.class);
        if (qp != null && (qp.type != endpoint.type() || !qp.canConnect())) {
            throw RequestChecks.invalid("the queue pair has another service type, or has already been used");
        }
        if (!reliable) {
            context.require(Capability.DATAGRAM_CONNECT);
        }
        int maxRdmaReads = context.limits().maxRdmaReads();
        RequestChecks.requireRange("rdmaReadsIn", endpoint.rdmaReadsIn(), 0, maxRdmaReads);
        RequestChecks.requireRange("rdmaReadsOut", endpoint.rdmaReadsOut(), 0, maxRdmaReads);
        RequestChecks.requireValid(endpoint.receiver());
        connection = start.apply(this);
        if (qp != null) {
            qp.addConnection(this);
        }
    }

    @Override
    public QueuePair queuePair() {
        return Objects.requireNonNull(qp).deviceQp();
    }

    @Override
    public QueuePairAddress receiver(FabricAddress cmPort) {
        return clientReceives ? endpoint.receiver() : CmEndpoint.super.receiver(cmPort);
    }

    @Override
    public int transmitter() {
        return qp == null ? endpoint.receiver().number() : CmEndpoint.super.transmitter();
    }

    @Override
    public void split() {
        assert context.holdsControlLock();
        if (!clientReceives) {
            Objects.requireNonNull(qp).split();
        }
    }

    @Override
    public ServiceType serviceType() {
        return endpoint.type();
    }

    @Override
    public int rdmaReadsIn() {
        return endpoint.rdmaReadsIn();
    }

    @Override
    public int rdmaReadsOut() {
        return endpoint.rdmaReadsOut();
    }

    @Override
    public void connectQueuePair(QueuePair.ConnectParams params) {
        assert context.holdsControlLock();
        if (reliable && !(clientReceives && params.duty() == QueuePair.Duty.RECEIVE)) {
            Objects.requireNonNull(qp).connect(params);
        }
        outbound.send(new Agreed(id, params));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles a failure.
    public void whenConnected(Runnable task) {
        assert context.holdsControlLock();
        CompletableFuture<Void> step = qp == null ? Futures.done() : qp.connected();
        if (step.isDone() && !step.isCompletedExceptionally()) {
            whenClientIsConnected(task);
            return;
        }
        step.whenComplete((done, error) -> context.scheduler().execute(() -> {
            if (over) {
                return;
            }
            if (error == null) {
                whenClientIsConnected(task);
            } else {
                context.table().release(this);
                outbound.send(new Ended(
                        id,
                        EventType.UNREACHABLE,
                        new byte[0],
                        "in the proxy, the queue pair could not be connected: "
                                + Futures.failureIn(error).getMessage()));
            }
        }));
    }

    @Override
    public void established(byte[] privateData) {
        assert context.holdsControlLock();
        connected = true;
        context.counters().countConnection();
        reportRepeats.run();
        outbound.send(new Established(id, privateData));
    }

    @Override
    public void ended(EventType type, byte[] privateData, String reason) {
        assert context.holdsControlLock();
        context.table().remove(this);
        detachFromQp();
        reportRepeats.run();
        outbound.send(new Ended(id, type, privateData, reason));
    }

    /** Lets the CM go on, now that the QP in the client's process is connected. */
    void ready() {
        assert context.holdsControlLock();
        Runnable task = whenReady;
        whenReady = null;
        if (task != null) {
            task.run();
        }
    }

    void disconnect() {
        assert context.holdsControlLock();
        if (connected && reliable) {
            connected = false;
            stopQp();
            connection.disconnect();
        }
    }

    @Override
    CompletableFuture<Void> release() {
        assert context.holdsControlLock();
        detachFromQp();
        connection.abandon();
        return Futures.done();
    }

    private void whenClientIsConnected(Runnable task) {
        // A datagram QP needs no connecting, but its client may have closed it already, and that close waits for no
        // reply.
        if (clientReceives && (reliable || outbound.isExtended())) {
            whenReady = task;
            outbound.send(new AwaitingReady(id));
        } else {
            task.run();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The client waits for the stop with a request of its own.
    private void stopQp() {
        Objects.requireNonNull(qp).stop();
    }

    private void detachFromQp() {
        over = true;
        if (qp != null) {
            qp.removeConnection(this);
            if (reliable) {
                stopQp();
            }
        }
    }
}
