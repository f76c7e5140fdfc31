package org.jdapl.internal.proxy.client.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.QueuePairLayout;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jdapl.internal.proxy.wire.Requests.CreatePair;
import org.jdapl.internal.proxy.wire.Requests.CreatePairWithStatus;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jdapl.internal.proxy.wire.Requests.RestartPair;
import org.jdapl.internal.proxy.wire.Requests.StopPair;
import org.jspecify.annotations.Nullable;

/** A QP in the proxy. Its two work queues are forwarded through slot rings in one memory file. */
public final class ProxyQueuePair implements QueuePair {
    /** How long a stop gives the proxy to take the last posts, before it tries to do without the proxy. */
    private static final long WITHDRAW_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final ProxyClientContext context;
    private final ProxyRpcClient rpc;
    private final int id;
    private final int number;
    private final Listener listener;
    private final boolean ud;
    private final SendForwarder requests;
    private final ReceiveForwarder receives;
    private final List<QueueForwarder> forwarders;
    private final @Nullable SrqForwarder srq;
    private final ReceivePostBarrier barrier;
    private final BooleanSupplier peerReachesMemory;

    @GuardedBy("this")
    private @Nullable Stop stop;

    @GuardedBy("this")
    private boolean closed;

    /**
     * A stop that has begun.
     *
     * @param confirmed completes when the proxy has answered or is lost
     * @param effective completes when the last completions have been taken, which may be earlier
     */
    private record Stop(CompletableFuture<Void> confirmed, CompletableFuture<Void> effective) {}

    /** @param peerReachesMemory tells whether a peer could reach any memory by RDMA through this QP */
    public ProxyQueuePair(ProxyClientContext context, int pd, QueuePairSpec spec, BooleanSupplier peerReachesMemory) {
        this.peerReachesMemory = peerReachesMemory;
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
        CreatePair request = new CreatePair(pd, spec.type(), out, in, srq == null ? 0 : srq.id());
        QueuePairLayout layout = new QueuePairLayout(out, in, rpc.isExtended());
        Mapping memory;
        try (Envelope reply = rpc.exchange(layout.hasStatus() ? new CreatePairWithStatus(request) : request, null);
                Rollback rollback = new Rollback()) {
            Created created = (Created) reply.message();
            id = created.id();
            number = created.number();
            rollback.add(() -> context.rpc().callQuietly(new Free(created.id())));
            memory = Memfd.map(reply.requireFile(), layout.bytes(), true);
            rollback.commit();
        }
        barrier = new ReceivePostBarrier(rpc, layout.receivesIn(memory).slots(), memory::unmap);
        requests = new SendForwarder(
                context.doorbells(), id, spec.requests(), layout.requestsIn(memory), depth, context.segmentBytes(), ud);
        receives = new ReceiveForwarder(
                context.doorbells(), id, spec.receives(), layout.receivesIn(memory), srq, ud ? barrier : null);
        forwarders = List.of(requests, receives);
        forwarders.forEach(QueueForwarder::attach);
        countInSrq(1);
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
    public boolean waitsForPeersReceive() {
        return requests.waitsForPeersReceive();
    }

    /**
     * The QP is stopped when the proxy says so, or when the proxy can provably do no more with it. That holds at once
     * for a QP that it has not connected.
     */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // That future never fails.
    public synchronized void stop() {
        if (stop != null) {
            return;
        }
        forwarders.forEach(forwarder -> forwarder.lock().run(forwarder::stopForwarding));
        countInSrq(-1);
        boolean unconnected = !ud && requests.status.forbidConnection();
        Stop begun = new Stop(rpc.submitQuietly(new StopPair(id)), new CompletableFuture<>());
        stop = begun;
        if (unconnected) {
            finishStopIf(begun, () -> true);
        } else {
            begun.confirmed().thenRun(() -> Log.runLoggingFailure(() -> finishStopIf(begun, () -> true)));
            context.scheduler().schedule(WITHDRAW_AFTER_NANOS, () -> finishStopIf(begun, this::withdrawPosts));
        }
    }

    @Override
    public synchronized CompletableFuture<Void> stopped() {
        return stop == null ? Futures.done() : stop.effective();
    }

    @Override
    public void restart() {
        Stop last;
        synchronized (this) {
            last = Objects.requireNonNull(stop);
        }
        // Until then the proxy reads the slot rings, and would take their emptying for an invalid post.
        if (!Futures.await(last.confirmed(), () -> false)) {
            throw ProxyRpc.interrupted(rpc.path());
        }
        forwarders.forEach(QueueForwarder::clearPosts);
        rpc.call(new RestartPair(id), Done.class);
        synchronized (this) {
            stop = null;
            countInSrq(1);
            forwarders.forEach(forwarder -> forwarder.lock().run(forwarder::start));
        }
    }

    @Override
    public void close() {
        context.removeQueuePair(id);
        synchronized (this) {
            closed = true;
        }
        forwarders.forEach(QueueForwarder::detach);
        barrier.close();
        rpc.callQuietly(new Free(id));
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

    /** Withdraws the posts that the proxy has not taken, and tells whether that leaves the QP no memory to touch. */
    private boolean withdrawPosts() {
        return srq == null
                && (ud || !peerReachesMemory.getAsBoolean())
                && requests.withdrawPosts()
                && receives.withdrawPosts();
    }

    private void finishStopIf(Stop begun, BooleanSupplier safe) {
        synchronized (this) {
            // Once the stop is effective a restart may be under way, and a withdrawal would then outlast it.
            if (closed || begun.effective().isDone() || !safe.getAsBoolean()) {
                return;
            }
            forwarders.forEach(forwarder -> forwarder.lock().run(forwarder::stop));
        }
        begun.effective().complete(null);
    }

    private void countInSrq(int change) {
        if (srq != null && ud) {
            srq.countUdQueuePairs(change);
        }
    }
}
