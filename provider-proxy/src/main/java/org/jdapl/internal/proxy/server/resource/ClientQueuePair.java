package org.jdapl.internal.proxy.server.resource;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.SplitQueuePair;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices.PairBroken;
import org.jdapl.internal.proxy.wire.Notices.PeerLeft;
import org.jdapl.internal.proxy.wire.Notices.PeerUnreachable;
import org.jdapl.internal.proxy.wire.QueuePairLayout;
import org.jdapl.internal.proxy.wire.QueueStatus;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jspecify.annotations.Nullable;

/** A client's QP. */
final class ClientQueuePair extends ClientResource implements ForwardingAgent.Source, QueuePair.Listener {
    /** The cost of a QP, without the entries of its work queues. */
    private static final ResourceCost COST = ResourceCost.ofHeap(16 << 10);

    final ServiceType type;

    private final ClientContext context;
    private final QueueLock lock;
    private final ClientProtectionDomain pd;
    private final @Nullable ClientSrq srq;
    private final Set<ClientConnection> connections = new HashSet<>();
    private final ClientWorkQueue requests;
    private final ClientWorkQueue receives;
    private final QueuePairSpec spec;
    private final QueueStatus status;
    private final Envelope reply;
    private final Rollback resources = new Rollback();

    // The next two are written under both the control lock and the queue lock, so either lock allows reading them.
    private QueuePair deviceQp;
    private boolean stopping;

    private CompletableFuture<Void> connected = Futures.done();
    private CompletableFuture<Void> stopped = Futures.done();
    private CompletableFuture<Void> restarted = Futures.done();
    private volatile boolean canSend;

    /** Whether the agent watches this QP. The queue lock guards it. */
    private boolean watched;

    /** The objects that must outlive a QP. */
    record Parents(
            ClientProtectionDomain pd,
            @Nullable ClientSrq srq,
            ClientCompletionQueue requestCq,
            ClientCompletionQueue receiveCq) {
        List<ClientResource> all() {
            return srq == null ? List.of(pd, requestCq, receiveCq) : List.of(pd, srq, requestCq, receiveCq);
        }
    }

    ClientQueuePair(ClientContext context, int id, Parents parents, ServiceType type, QueuePairLayout layout) {
        super(Kind.QP, id);
        this.context = context;
        this.type = type;
        pd = parents.pd();
        srq = parents.srq();
        lock = context.lock();
        canSend = type == ServiceType.DATAGRAM;
        if (canSend) {
            context.require(Capability.DATAGRAMS);
        }
        if (srq != null && srq.pd != pd) {
            throw RequestChecks.invalid("the shared receive queue belongs to another protection domain");
        }
        QueueShape out = layout.requests();
        QueueShape in = layout.receives();
        FileDescriptor file;
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            resources.add(
                    context.table().chargeQueue(COST.plus(checkedCost(out)).plus(checkedCost(in))));
            if (srq != null && in.maxSegments() < srq.maxSegments()) {
                throw RequestChecks.invalid("the queue pair allows fewer segments than its shared receive queue");
            }
            file = RequestChecks.inProxy(() -> Memfd.createWritable("proxy-qp", layout.bytes()));
            rollback.add(file::close);
            Mapping memory = RequestChecks.inProxy(() -> Memfd.map(file, layout.bytes(), true));
            resources.add(memory::unmap);
            status = layout.requestsIn(memory).status();
            ClientWorkQueue.Qp owner = new ClientWorkQueue.Qp(
                    id, type, pd, parents.receiveCq().deviceCq(), srq == null ? null : srq.slots());
            requests = new ClientWorkQueue(
                    context, owner, parents.requestCq().deviceCq(), out, layout.requestsIn(memory), false);
            receives = new ClientWorkQueue(
                    context, owner, parents.receiveCq().deviceCq(), in, layout.receivesIn(memory), true);
            if (out.waitsForSolicited() || in.waitsForSolicited()) {
                context.agent().countSolicitedWaits(1);
                resources.add(() -> context.agent().countSolicitedWaits(-1));
            }
            spec = new QueuePairSpec(
                    type, requests, receives, srq == null ? null : srq.deviceSrq(), QueuePairSpec.ENDPOINT_Q_KEY, this);
            resources.add(context.table().chargePinned(context.device().pinnedBytes(spec)));
            deviceQp = RequestChecks.inProxy(() -> pd.devicePd().createQueuePair(spec));
            rollback.commit();
        }
        reply = new Envelope(new Created(id, deviceQp.number(), 0), file);
        context.agent().add(id, this);
    }

    @Override
    Envelope describe() {
        return reply;
    }

    QueuePair deviceQp() {
        assert context.holdsControlLock();
        return deviceQp;
    }

    /** Tells whether a connection may start. An RC QP has only one in its life. */
    boolean canConnect() {
        assert context.holdsControlLock();
        return type == ServiceType.DATAGRAM || (!stopping && !status.isConnectionForbidden() && connections.isEmpty());
    }

    void addConnection(ClientConnection connection) {
        assert context.holdsControlLock();
        connections.add(connection);
    }

    void removeConnection(ClientConnection connection) {
        assert context.holdsControlLock();
        connections.remove(connection);
    }

    void split() {
        assert context.holdsControlLock();
        if (!(deviceQp instanceof SplitQueuePair)) {
            try (Rollback rollback = new Rollback()) {
                Runnable refund = context.table().chargePinned(context.device().pinnedBytes(spec.withoutReceives()));
                rollback.add(refund);
                QueuePair both = SplitQueuePair.of(deviceQp, spec, pd.devicePd());
                lock.run(() -> deviceQp = both);
                resources.add(refund);
                rollback.commit();
            }
        }
    }

    void connect(QueuePair.ConnectParams params) {
        assert context.holdsControlLock();
        if (stopping || !status.claimConnection()) {
            throw new DatException(ReturnType.INVALID_STATE, "the queue pair has been stopped");
        }
        deviceQp.connect(params);
        CompletableFuture<Void> latest = deviceQp.connected();
        connected = CompletableFuture.allOf(
                connected, params.duty() == QueuePair.Duty.RECEIVE ? latest : latest.thenRun(() -> canSend = true));
    }

    /** Returns a future that completes, on any thread, when each {@link #connect} so far has succeeded or failed. */
    CompletableFuture<Void> connected() {
        assert context.holdsControlLock();
        return connected;
    }

    @Override
    public boolean takePosts() {
        assert lock.isHeldByCurrentThread();
        if (stopping) {
            receives.ignorePosts();
            return false;
        }
        boolean newReceives = receives.takePosts();
        if (newReceives) {
            deviceQp.submitReceives();
            receives.confirmPosts();
        }
        if (!canSend && requests.hasPosts()) {
            throw RequestChecks.invalidPost("a request to a queue pair that is not connected");
        }
        boolean newRequests = requests.takePosts();
        if (newRequests) {
            deviceQp.submitRequests();
            if (!watched && type == ServiceType.RELIABLE) {
                watched = true;
                context.agent().watch(this);
            }
        }
        return newReceives || newRequests;
    }

    @Override
    public boolean recheck() {
        assert lock.isHeldByCurrentThread();
        watched = !stopping && requests.finished() < requests.posted();
        requests.setWaitsForPeersReceive(watched && deviceQp.waitsForPeersReceive());
        return watched;
    }

    /** Starts to stop. The future completes when the device has stopped, and the unfinished work has been dropped. */
    CompletableFuture<Void> stop() {
        assert context.holdsControlLock();
        if (!restarted.isDone()) {
            return restarted
                    .exceptionally(failure -> null)
                    .thenComposeAsync(done -> stop(), context.scheduler()::execute);
        }
        if (!stopping) {
            lock.run(() -> stopping = true);
            deviceQp.stop();
            stopped = context.afterwards(deviceQp.stopped())
                    .thenRun(() -> lock.run(() -> {
                        requests.flushUnfinished();
                        receives.flushUnfinished();
                    }));
        }
        return stopped;
    }

    CompletableFuture<Void> restart() {
        assert context.holdsControlLock();
        if (type != ServiceType.DATAGRAM || !stopping || !stopped.isDone() || !restarted.isDone()) {
            throw RequestChecks.invalid("only a stopped datagram queue pair can be restarted");
        }
        lock.run(() -> {
            requests.rewind();
            receives.rewind();
        });
        restarted = CompletableFuture.runAsync(deviceQp::restart, context.workers())
                .thenRunAsync(() -> lock.run(() -> stopping = false), context.scheduler()::execute);
        return restarted;
    }

    @Override
    public void broken(String reason) {
        context.outbound().send(new PairBroken(id, reason));
    }

    @Override
    public void peerLeft(boolean orderly) {
        context.outbound().send(new PeerLeft(id, orderly));
    }

    @Override
    public void peerUnreachable(String reason) {
        context.outbound()
                .send(context.outbound().isExtended() ? new PeerUnreachable(id, reason) : new PeerLeft(id, false));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A connection is released at once.
    CompletableFuture<Void> release() {
        assert context.holdsControlLock();
        CompletableFuture<Void> idle = stop();
        List.copyOf(connections).forEach(context.table()::release);
        context.agent().remove(id, this);
        return CompletableFuture.allOf(idle, pd.releaseWindows(window -> window.isBoundThrough(id)));
    }

    @Override
    void free() {
        try (resources) {
            deviceQp.close();
        }
    }

    private ResourceCost checkedCost(QueueShape shape) {
        DeviceAttributes limits = context.limits();
        RequestChecks.requireRange("the depth of a queue", shape.depth(), 1, limits.maxQueueDepth());
        RequestChecks.requireRange(
                "the number of segments of a queue",
                shape.maxSegments(),
                1,
                Math.max(limits.maxSegments(), srq == null ? 0 : srq.maxSegments()));
        return ResourceTable.costOfQueue(shape.depth(), shape.maxSegments());
    }
}
