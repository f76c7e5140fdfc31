package org.jdapl.internal.proxy.server.resource;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.SplitQueuePair;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices.PairBroken;
import org.jdapl.internal.proxy.wire.Notices.PeerLeft;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.jspecify.annotations.Nullable;

/** A client's queue pair. */
final class ClientQueuePair extends ClientResource implements ForwardingAgent.Source, QueuePair.Listener {
    /** What a pair is charged as, besides its places. */
    private static final ResourceCost COST = ResourceCost.ofHeap(16 << 10);

    final ClientProtectionDomain zone;
    final ServiceType type;
    final @Nullable ClientSrq pool;

    /** Guarded by the control lock. */
    final Set<ClientConnection> connections = new HashSet<>();

    private final ClientWorkQueue requests;
    private final ClientWorkQueue receives;
    private final QueuePairSpec spec;
    private final FileDescriptor file;
    private final Rollback resources = new Rollback();

    // Changed with both locks
    private QueuePair pair;
    private boolean transmits;
    private boolean stopped;

    ClientQueuePair(int id, ClientProtectionDomain zone, CreatePair request) {
        super(Kind.PAIR, id);
        this.zone = zone;
        type = request.type();
        transmits = type == ServiceType.DATAGRAM;
        ClientAdapter adapter = zone.adapter;
        if (transmits) {
            adapter.require(Capability.DATAGRAMS);
        }
        pool = request.pool() == 0 ? null : adapter.ledger.get(request.pool(), ClientSrq.class);
        if (pool != null && pool.zone != zone) {
            throw RequestChecks.invalid("the pool is of another zone");
        }
        QueueShape out = request.requests();
        QueueShape in = request.receives();
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            resources.add(adapter.ledger.chargeQueue(COST.plus(checkedCost(out)).plus(checkedCost(in))));
            if (pool != null && in.maxSegments() < pool.maxSegments()) {
                throw RequestChecks.invalid("the pair has fewer segments than its pool");
            }
            long bytes = SlotRing.bytes(out) + SlotRing.bytes(in);
            file = Memfd.createWritable("pair", bytes);
            rollback.add(file::close);
            Mapping memory = Memfd.map(file, bytes, true);
            resources.add(memory::unmap);
            requests = new ClientWorkQueue(this, join(out), out, memory.address(), false);
            receives = new ClientWorkQueue(this, join(in), in, memory.address() + SlotRing.bytes(out), true);
            spec = new QueuePairSpec(
                    type,
                    requests,
                    receives,
                    pool == null ? null : pool.deviceQueue,
                    QueuePairSpec.ENDPOINT_Q_KEY,
                    this);
            pair = RequestChecks.inProxy(() -> zone.domain.createQueuePair(spec));
            rollback.commit();
        }
        zone.members.add(this);
        if (pool != null) {
            pool.users++;
        }
        adapter.mover.add(id, this);
    }

    /** Gives its file away. */
    Envelope describe() {
        return new Envelope(new Created(id, pair.number(), 0), file);
    }

    QueuePair queuePair() {
        return pair;
    }

    /** Tells whether a connection may start. A reliable pair has one in its life. */
    boolean isFresh() {
        return type == ServiceType.DATAGRAM || (!stopped && connections.isEmpty());
    }

    void split() {
        if (!(pair instanceof SplitQueuePair)) {
            QueuePair both = SplitQueuePair.of(pair, spec, zone.domain);
            zone.adapter.lock.run(() -> pair = both);
        }
    }

    void connect(QueuePair.ConnectParams terms) {
        if (stopped) {
            throw new DatException(ReturnType.INVALID_STATE, "it has been stopped");
        }
        pair.connect(terms);
        zone.adapter.lock.run(() -> transmits |= terms.duty() != QueuePair.Duty.RECEIVE);
    }

    @Override
    public boolean takePosts() {
        if (stopped) {
            receives.ignorePosts();
            return false;
        }
        boolean received = receives.takePosts();
        if (received) {
            pair.submitReceives();
            receives.confirmPosts();
        }
        if (!transmits && requests.hasPosts()) {
            throw RequestChecks.forbidden("a request to a pair that is not connected");
        }
        boolean requested = requests.takePosts();
        if (requested) {
            pair.submitRequests();
        }
        return received || requested;
    }

    void stop() {
        if (!stopped) {
            zone.adapter.lock.run(() -> stopped = true);
            pair.stop();
            zone.adapter.lock.run(() -> {
                requests.giveUp();
                receives.giveUp();
            });
        }
    }

    void restart() {
        if (type != ServiceType.DATAGRAM || !stopped) {
            throw RequestChecks.invalid("only a stopped datagram pair can be restarted");
        }
        zone.adapter.lock.run(() -> {
            requests.rewind();
            receives.rewind();
        });
        pair.restart();
        zone.adapter.lock.run(() -> stopped = false);
    }

    @Override
    public void broken(String reason) {
        zone.adapter.line.send(new PairBroken(id, reason));
    }

    @Override
    public void peerLeft(boolean orderly) {
        zone.adapter.line.send(new PeerLeft(id, orderly));
    }

    @Override
    void release() {
        stop();
        List.copyOf(connections).forEach(zone.adapter.ledger::free);
        zone.adapter.mover.remove(id, this);
        zone.windows.values().forEach(window -> window.closeIfThrough(this));
        zone.members.remove(this);
        if (pool != null) {
            pool.users--;
        }
        pair.close();
        resources.close();
    }

    private ResourceCost checkedCost(QueueShape shape) {
        DeviceAttributes limits = zone.adapter.limits;
        RequestChecks.requireRange("the depth of a queue", shape.depth(), 1, limits.maxQueueDepth());
        RequestChecks.requireRange(
                "the segments of a queue",
                shape.maxSegments(),
                1,
                Math.max(limits.maxSegments(), pool == null ? 0 : pool.maxSegments()));
        return ResourceTable.costOfQueue(shape.depth(), shape.maxSegments());
    }

    private CompletionQueue join(QueueShape shape) {
        CompletionQueue queue = zone.adapter.mover.join(shape);
        resources.add(() -> zone.adapter.mover.leave(shape));
        return queue;
    }
}
