package org.jdapl.internal.proxy.server;

import java.util.Objects;
import java.util.function.Function;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.handshake.Connection;
import org.jdapl.internal.common.handshake.ConnectionOwner;
import org.jdapl.internal.common.handshake.Locality;
import org.jdapl.internal.common.handshake.QueuePairAddress;
import org.jdapl.internal.proxy.wire.Notices.Agreed;
import org.jdapl.internal.proxy.wire.Notices.AwaitingReady;
import org.jdapl.internal.proxy.wire.Notices.Ended;
import org.jdapl.internal.proxy.wire.Notices.Established;
import org.jdapl.internal.proxy.wire.Requests.Owner;
import org.jspecify.annotations.Nullable;

/** Stands for a client's endpoint in one connection or attempt. All of it runs with the control lock. */
final class ServedConnection extends Served implements ConnectionOwner {
    private final ServedAdapter adapter;
    private final Owner owner;
    private final boolean clientReceives;
    private final boolean reliable;
    private final @Nullable ServedPair pair;
    private final Connection connection;
    private @Nullable Runnable whenReady;
    private boolean connected;

    ServedConnection(int id, ServedAdapter adapter, Owner owner, Function<ConnectionOwner, Connection> start) {
        super(Kind.CONNECTION, id);
        this.adapter = adapter;
        this.owner = owner;
        clientReceives = adapter.ports.locality() == Locality.MSS;
        reliable = owner.type() == ServiceType.RELIABLE;
        pair = clientReceives && !reliable ? null : adapter.ledger.get(owner.pair(), ServedPair.class);
        if (pair != null && (pair.type != owner.type() || !pair.isFresh())) {
            throw Refusals.invalid("the pair is of another kind, or has been used");
        }
        if (!reliable) {
            adapter.require(Capability.DATAGRAM_CONNECT);
        }
        Refusals.requireRange("rdmaReadsIn", owner.rdmaReadsIn(), 0, adapter.limits.maxRdmaReads());
        Refusals.requireRange("rdmaReadsOut", owner.rdmaReadsOut(), 0, adapter.limits.maxRdmaReads());
        Refusals.requireValid(owner.receiver());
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
        return clientReceives ? owner.receiver() : ConnectionOwner.super.receiver(handshake);
    }

    @Override
    public int transmitter() {
        return pair == null ? owner.receiver().number() : ConnectionOwner.super.transmitter();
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
    public void connectQueuePair(QueuePair.Terms terms) {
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
