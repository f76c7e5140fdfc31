package org.jdapl.internal.proxy.client.queue;

import java.util.List;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jdapl.internal.proxy.wire.Requests.RestartPair;
import org.jdapl.internal.proxy.wire.Requests.StopPair;
import org.jdapl.internal.proxy.wire.SlotRing;
import org.jspecify.annotations.Nullable;

/** A QP in the proxy. Its two work queues are forwarded through slot rings in one memory file. */
public final class ProxyQueuePair implements QueuePair {
    private final ProxyClientContext context;
    private final ProxyRpc rpc;
    private final int id;
    private final int number;
    private final Listener listener;
    private final boolean ud;
    private final SendForwarder requests;
    private final ReceiveForwarder receives;
    private final List<QueueForwarder> forwarders;
    private final @Nullable SrqForwarder srq;
    private final ReceivePostBarrier barrier;
    private volatile boolean stopped;

    public ProxyQueuePair(ProxyClientContext context, int pd, QueuePairSpec spec) {
        this.context = context;
        rpc = context.rpc();
        listener = spec.listener();
        ud = spec.type() == ServiceType.DATAGRAM;
        srq = (SrqForwarder) spec.srq();
        int depth = Math.min(
                Math.max(spec.requests().depth(), SendForwarder.MAX_PIECES),
                context.attributes().maxQueueDepth());
        QueueShape out = QueueForwarder.cqOf(spec.requests()).describe(spec.requests(), depth);
        QueueShape in = QueueForwarder.cqOf(spec.receives())
                .describe(spec.receives(), spec.receives().depth());
        Mapping memory;
        try (Envelope reply = rpc.exchange(new CreatePair(pd, spec.type(), out, in, srq == null ? 0 : srq.id()), null);
                Rollback rollback = new Rollback()) {
            Created created = (Created) reply.message();
            id = created.id();
            number = created.number();
            rollback.add(() -> context.rpc().callQuietly(new Free(created.id())));
            memory = Memfd.map(reply.requireFile(), SlotRing.bytes(out) + SlotRing.bytes(in), true);
            rollback.commit();
        }
        SlotRing sendSlots = new SlotRing(memory.address(), depth, out.maxSegments());
        SlotRing receiveSlots = new SlotRing(memory.address() + SlotRing.bytes(out), in.depth(), in.maxSegments());
        barrier = new ReceivePostBarrier(rpc, receiveSlots, memory::unmap);
        requests = new SendForwarder(
                context.doorbells(), id, spec.requests(), sendSlots, depth, context.segmentBytes(), ud);
        receives =
                new ReceiveForwarder(context.doorbells(), id, spec.receives(), receiveSlots, srq, ud ? barrier : null);
        forwarders = List.of(requests, receives);
        forwarders.forEach(QueueForwarder::attach);
        if (srq != null && ud) {
            srq.countUdQueuePairs(1);
        }
        context.addQueuePair(id, this);
    }

    /** Returns the id by which requests name this QP. */
    public int id() {
        return id;
    }

    @Override
    public int number() {
        return number;
    }

    /** Does nothing, because the CM in the proxy has already connected the QP. */
    @Override
    public void connect(ConnectParams params) {}

    @Override
    public void submitRequests() {
        requests.submit();
    }

    @Override
    public void submitReceives() {
        receives.submit();
    }

    @Override
    public void awaitReceivesPosted() {
        if (ud) {
            barrier.await();
        }
    }

    /** The proxy writes a completion for each request as it finishes, so polling the slot ring is enough. */
    @Override
    public void reportAllRequests() {
        requests.progress();
    }

    @Override
    public void stop() {
        if (!stopped) {
            stopped = true;
            rpc.callQuietly(new StopPair(id));
            forwarders.forEach(forwarder -> forwarder.lock().run(forwarder::stop));
        }
    }

    @Override
    public void restart() {
        forwarders.forEach(QueueForwarder::clearPosts);
        rpc.call(new RestartPair(id), Done.class);
        stopped = false;
        forwarders.forEach(forwarder -> forwarder.lock().run(forwarder::start));
    }

    @Override
    public void close() {
        context.removeQueuePair(id);
        rpc.callQuietly(new Free(id));
        forwarders.forEach(QueueForwarder::detach);
        if (srq != null && ud) {
            srq.countUdQueuePairs(-1);
        }
        barrier.close();
    }

    Listener listener() {
        return listener;
    }

    boolean isUd() {
        return ud;
    }

    void pollCqs() {
        assert HeldLocks.none();
        forwarders.forEach(QueueForwarder::pollCq);
    }
}
