package org.jdapl.internal.proxy.server.resource;

import java.util.Objects;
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

    /** True in MSS mode, where a QP in the client's process does the receiving. */
    private final boolean clientReceives;

    private final boolean reliable;
    private final @Nullable ClientQueuePair qp;
    private final CmConnection connection;
    private @Nullable Runnable whenReady;
    private boolean connected;

    ClientConnection(ClientContext context, int id, Owner endpoint, Function<CmEndpoint, CmConnection> start) {
        super(Kind.CONNECTION, id);
        assert context.holdsControlLock();
        this.context = context;
        this.endpoint = endpoint;
        outbound = context.outbound();
        clientReceives = context.transport().locality() == Locality.MSS;
        reliable = endpoint.type() == ServiceType.RELIABLE;
        qp = clientReceives && !reliable ? null : context.table().get(endpoint.qp(), ClientQueuePair.class);
        if (qp != null && (qp.type != endpoint.type() || !qp.canConnect())) {
            throw RequestChecks.invalid("the QP is of another type, or has been used");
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
    public void whenConnected(Runnable task) {
        assert context.holdsControlLock();
        if (clientReceives && reliable) {
            whenReady = task;
            outbound.send(new AwaitingReady(id));
        } else {
            task.run();
        }
    }

    @Override
    public void established(byte[] privateData) {
        assert context.holdsControlLock();
        connected = true;
        context.counters().countConnection();
        outbound.send(new Established(id, privateData));
    }

    @Override
    public void ended(EventType type, byte[] privateData, String reason) {
        assert context.holdsControlLock();
        context.table().remove(this);
        detachFromQp();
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
            Objects.requireNonNull(qp).stop();
            connection.disconnect();
        }
    }

    @Override
    void destroy() {
        assert context.holdsControlLock();
        detachFromQp();
        connection.abandon();
    }

    private void detachFromQp() {
        if (qp != null) {
            qp.removeConnection(this);
            if (reliable) {
                qp.stop();
            }
        }
    }
}
