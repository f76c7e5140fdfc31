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
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.SplitQueuePair;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.Notices.PairBroken;
import org.jdapl.internal.proxy.wire.Notices.PeerLeft;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jdapl.internal.proxy.wire.SlotRing;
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
    private final FileDescriptor file;
    private final Rollback resources = new Rollback();

    // The next three are written under both the control lock and the queue lock, so either lock allows reading them.
    private QueuePair deviceQp;
    private boolean canSend;
    private boolean stopped;

    ClientQueuePair(ClientContext context, int id, ClientProtectionDomain pd, CreatePair request) {
        super(Kind.QP, id);
        this.context = context;
        this.pd = pd;
        lock = context.lock();
        type = request.type();
        canSend = type == ServiceType.DATAGRAM;
        if (canSend) {
            context.require(Capability.DATAGRAMS);
        }
        srq = request.srq() == 0 ? null : context.table().get(request.srq(), ClientSrq.class);
        if (srq != null && srq.pd != pd) {
            throw RequestChecks.invalid("the SRQ belongs to another protection domain");
        }
        QueueShape out = request.requests();
        QueueShape in = request.receives();
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            resources.add(
                    context.table().chargeQueue(COST.plus(checkedCost(out)).plus(checkedCost(in))));
            if (srq != null && in.maxSegments() < srq.maxSegments()) {
                throw RequestChecks.invalid("the QP has fewer segments than its SRQ");
            }
            long bytes = SlotRing.bytes(out) + SlotRing.bytes(in);
            file = Memfd.createWritable("proxy-qp", bytes);
            rollback.add(file::close);
            Mapping memory = Memfd.map(file, bytes, true);
            resources.add(memory::unmap);
            ClientWorkQueue.Qp owner = new ClientWorkQueue.Qp(id, type, pd, srq == null ? null : srq.slots());
            requests = new ClientWorkQueue(context, owner, acquireCq(out), out, memory.address(), false);
            receives = new ClientWorkQueue(
                    context, owner, acquireCq(in), in, memory.address() + SlotRing.bytes(out), true);
            spec = new QueuePairSpec(
                    type, requests, receives, srq == null ? null : srq.deviceSrq(), QueuePairSpec.ENDPOINT_Q_KEY, this);
            deviceQp = RequestChecks.inProxy(() -> pd.devicePd().createQueuePair(spec));
            rollback.commit();
        }
        pd.addMember(this);
        if (srq != null) {
            srq.countQueuePairs(1);
        }
        context.agent().add(id, this);
    }

    @Override
    Created describe() {
        return new Created(id, deviceQp.number(), 0);
    }

    /** Returns the file of the slot rings. The reply that carries it to the client closes it. */
    FileDescriptor file() {
        return file;
    }

    QueuePair deviceQp() {
        assert context.holdsControlLock();
        return deviceQp;
    }

    /** Tells whether a connection may start. An RC QP has only one in its life. */
    boolean canConnect() {
        assert context.holdsControlLock();
        return type == ServiceType.DATAGRAM || (!stopped && connections.isEmpty());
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
            QueuePair both = SplitQueuePair.of(deviceQp, spec, pd.devicePd());
            lock.run(() -> deviceQp = both);
        }
    }

    void connect(QueuePair.ConnectParams params) {
        assert context.holdsControlLock();
        if (stopped) {
            throw new DatException(ReturnType.INVALID_STATE, "the QP has been stopped");
        }
        deviceQp.connect(params);
        lock.run(() -> canSend |= params.duty() != QueuePair.Duty.RECEIVE);
    }

    @Override
    public boolean takePosts() {
        assert lock.isHeldByCurrentThread();
        if (stopped) {
            receives.ignorePosts();
            return false;
        }
        boolean newReceives = receives.takePosts();
        if (newReceives) {
            deviceQp.submitReceives();
            receives.confirmPosts();
        }
        if (!canSend && requests.hasPosts()) {
            throw RequestChecks.invalidPost("a request to a QP that is not connected");
        }
        boolean newRequests = requests.takePosts();
        if (newRequests) {
            deviceQp.submitRequests();
        }
        return newReceives || newRequests;
    }

    void stop() {
        assert context.holdsControlLock();
        if (!stopped) {
            lock.run(() -> stopped = true);
            deviceQp.stop();
            lock.run(() -> {
                requests.flushUnfinished();
                receives.flushUnfinished();
            });
        }
    }

    void restart() {
        assert context.holdsControlLock();
        if (type != ServiceType.DATAGRAM || !stopped) {
            throw RequestChecks.invalid("only a stopped UD QP can be restarted");
        }
        lock.run(() -> {
            requests.rewind();
            receives.rewind();
        });
        deviceQp.restart();
        lock.run(() -> stopped = false);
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
    void destroy() {
        assert context.holdsControlLock();
        stop();
        List.copyOf(connections).forEach(context.table()::free);
        context.agent().remove(id, this);
        pd.forEachWindow(window -> window.freeIfBoundThrough(id));
        pd.removeMember(this);
        if (srq != null) {
            srq.countQueuePairs(-1);
        }
        deviceQp.close();
        resources.close();
    }

    private ResourceCost checkedCost(QueueShape shape) {
        DeviceAttributes limits = context.limits();
        RequestChecks.requireRange("the depth of a queue", shape.depth(), 1, limits.maxQueueDepth());
        RequestChecks.requireRange(
                "the segments of a queue",
                shape.maxSegments(),
                1,
                Math.max(limits.maxSegments(), srq == null ? 0 : srq.maxSegments()));
        return ResourceTable.costOfQueue(shape.depth(), shape.maxSegments());
    }

    private CompletionQueue acquireCq(QueueShape shape) {
        ForwardingAgent agent = context.agent();
        CompletionQueue cq = agent.acquireCq(shape);
        resources.add(() -> agent.releaseCq(shape));
        return cq;
    }
}
