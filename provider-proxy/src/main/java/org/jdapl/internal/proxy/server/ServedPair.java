package org.jdapl.internal.proxy.server;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.CompletionQueue;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.SplitPair;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Mapping;
import org.jdapl.internal.common.os.MemoryFiles;
import org.jdapl.internal.common.os.Undo;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices.PairBroken;
import org.jdapl.internal.proxy.wire.Notices.PeerLeft;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jdapl.internal.proxy.wire.Slots;
import org.jspecify.annotations.Nullable;

/** A client's queue pair. */
final class ServedPair extends Served implements Mover.Source, QueuePair.Listener {
    /** What a pair is charged as, besides its places. */
    private static final Cost COST = Cost.ofHeap(16 << 10);

    final ServedZone zone;
    final ServiceType type;
    final @Nullable ServedPool pool;

    /** Guarded by the control lock. */
    final Set<ServedConnection> connections = new HashSet<>();

    private final ServedQueue requests;
    private final ServedQueue receives;
    private final QueuePairSpec spec;
    private final Descriptor file;
    private final Undo resources = new Undo();

    // Changed with both locks
    private QueuePair pair;
    private boolean transmits;
    private boolean stopped;

    ServedPair(int id, ServedZone zone, CreatePair request) {
        super(Kind.PAIR, id);
        this.zone = zone;
        type = request.type();
        transmits = type == ServiceType.DATAGRAM;
        ServedAdapter adapter = zone.adapter;
        if (transmits) {
            adapter.require(Capability.DATAGRAMS);
        }
        pool = request.pool() == 0 ? null : adapter.ledger.get(request.pool(), ServedPool.class);
        if (pool != null && pool.zone != zone) {
            throw Refusals.invalid("the pool is of another zone");
        }
        QueueShape out = request.requests();
        QueueShape in = request.receives();
        try (Undo undo = new Undo()) {
            undo.add(resources::close);
            resources.add(adapter.ledger.chargeQueue(COST.plus(checkedCost(out)).plus(checkedCost(in))));
            if (pool != null && in.maxSegments() < pool.maxSegments()) {
                throw Refusals.invalid("the pair has fewer segments than its pool");
            }
            long bytes = Slots.bytes(out) + Slots.bytes(in);
            file = MemoryFiles.createWritable("pair", bytes);
            undo.add(file::close);
            Mapping memory = MemoryFiles.map(file, bytes, true);
            resources.add(memory::unmap);
            requests = new ServedQueue(this, join(out), out, memory.address(), false);
            receives = new ServedQueue(this, join(in), in, memory.address() + Slots.bytes(out), true);
            spec = new QueuePairSpec(
                    type, requests, receives, pool == null ? null : pool.deviceQueue, QueuePairSpec.ENDPOINT_KEY, this);
            pair = Refusals.inProxy(() -> zone.domain.createQueuePair(spec));
            undo.commit();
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
        if (!(pair instanceof SplitPair)) {
            QueuePair both = SplitPair.of(pair, spec, zone.domain);
            zone.adapter.lock.run(() -> pair = both);
        }
    }

    void connect(QueuePair.Terms terms) {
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
            throw Refusals.forbidden("a request to a pair that is not connected");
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
            throw Refusals.invalid("only a stopped datagram pair can be restarted");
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

    private Cost checkedCost(QueueShape shape) {
        DeviceAttributes limits = zone.adapter.limits;
        Refusals.requireRange("the depth of a queue", shape.depth(), 1, limits.maxQueueDepth());
        Refusals.requireRange(
                "the segments of a queue",
                shape.maxSegments(),
                1,
                Math.max(limits.maxSegments(), pool == null ? 0 : pool.maxSegments()));
        return Ledger.costOfQueue(shape.depth(), shape.maxSegments());
    }

    private CompletionQueue join(QueueShape shape) {
        CompletionQueue queue = zone.adapter.mover.join(shape);
        resources.add(() -> zone.adapter.mover.leave(shape));
        return queue;
    }
}
