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

/** Stands for a client's endpoint in one connection or attempt. All of it runs with the control lock. */
final class ClientConnection extends ClientResource implements CmEndpoint {
    private final ClientAdapter adapter;
    private final Owner owner;
    private final boolean clientReceives;
    private final boolean reliable;
    private final @Nullable ClientQueuePair pair;
    private final CmConnection connection;
    private @Nullable Runnable whenReady;
    private boolean connected;

    ClientConnection(int id, ClientAdapter adapter, Owner owner, Function<CmEndpoint, CmConnection> start) {
        super(Kind.CONNECTION, id);
        this.adapter = adapter;
        this.owner = owner;
        clientReceives = adapter.ports.locality() == Locality.MSS;
        reliable = owner.type() == ServiceType.RELIABLE;
        pair = clientReceives && !reliable ? null : adapter.ledger.get(owner.pair(), ClientQueuePair.class);
        if (pair != null && (pair.type != owner.type() || !pair.isFresh())) {
            throw RequestChecks.invalid("the pair is of another kind, or has been used");
        }
        if (!reliable) {
            adapter.require(Capability.DATAGRAM_CONNECT);
        }
        RequestChecks.requireRange("rdmaReadsIn", owner.rdmaReadsIn(), 0, adapter.limits.maxRdmaReads());
        RequestChecks.requireRange("rdmaReadsOut", owner.rdmaReadsOut(), 0, adapter.limits.maxRdmaReads());
        RequestChecks.requireValid(owner.receiver());
        connection = start.apply(this);
        if (pair != null) {
            pair.connections.add(this);
        }
    }

    @Override
    public QueuePair queuePair() {
        return Objects.requireNonNull(pair).queuePair();
    }

    @Override
    public QueuePairAddress receiver(FabricAddress handshake) {
        return clientReceives ? owner.receiver() : CmEndpoint.super.receiver(handshake);
    }

    @Override
    public int transmitter() {
        return pair == null ? owner.receiver().number() : CmEndpoint.super.transmitter();
    }

    @Override
    public void split() {
        if (!clientReceives) {
            Objects.requireNonNull(pair).split();
        }
    }

    @Override
    public ServiceType serviceType() {
        return owner.type();
    }

    @Override
    public int rdmaReadsIn() {
        return owner.rdmaReadsIn();
    }

    @Override
    public int rdmaReadsOut() {
        return owner.rdmaReadsOut();
    }

    @Override
    public void connectQueuePair(QueuePair.ConnectParams terms) {
        if (reliable && !(clientReceives && terms.duty() == QueuePair.Duty.RECEIVE)) {
            Objects.requireNonNull(pair).connect(terms);
        }
        adapter.line.send(new Agreed(id, terms));
    }

    @Override
    public void whenConnected(Runnable task) {
        if (clientReceives && reliable) {
            whenReady = task;
            adapter.line.send(new AwaitingReady(id));
        } else {
            task.run();
        }
    }

    @Override
    public void established(byte[] privateData) {
        connected = true;
        adapter.meter.connections.incrementAndGet();
        adapter.line.send(new Established(id, privateData));
    }

    @Override
    public void ended(EventType type, byte[] privateData, String reason) {
        adapter.ledger.forget(this);
        leavePair();
        adapter.line.send(new Ended(id, type, privateData, reason));
    }

    void ready() {
        Runnable task = whenReady;
        whenReady = null;
        if (task != null) {
            task.run();
        }
    }

    void disconnect() {
        if (connected && reliable) {
            connected = false;
            Objects.requireNonNull(pair).stop();
            connection.disconnect();
        }
    }

    @Override
    void release() {
        leavePair();
        connection.abandon();
    }

    private void leavePair() {
        if (pair != null) {
            pair.connections.remove(this);
            if (reliable) {
                pair.stop();
            }
        }
    }
}
