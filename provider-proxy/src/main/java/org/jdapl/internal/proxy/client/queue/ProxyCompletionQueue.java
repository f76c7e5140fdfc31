package org.jdapl.internal.proxy.client.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.wire.DoorbellIndex;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Requests.FreeQueue;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jspecify.annotations.Nullable;

/** A CQ that takes completions from the proxy. In MSS mode it also drives a CQ of the device in this process. */
public final class ProxyCompletionQueue implements CompletionQueue {
    private final ProxyClientContext context;
    private final ProxyDoorbellPage doorbells;

    /** The number of this CQ's doorbell, by which the proxy knows the CQ too. */
    private final int index;

    private final QueueLock lock;
    private final @Nullable CompletionQueue local;
    private final Futex futex = new Futex();
    private final DoorbellIndex<QueueForwarder> forwarders = new DoorbellIndex<>();
    private final List<WorkQueue> waitingForSolicited = new ArrayList<>();
    private final IntConsumer pendingHandler = this::progressForwarders;
    private int asyncProgressRequests;
    private volatile boolean knownToProxy;
    private boolean closed;

    /**
     * Creates a CQ. The proxy creates its own when the first QP uses this one.
     *
     * @param localDevice in MSS mode, the device in this process
     */
    public ProxyCompletionQueue(ProxyClientContext context, QueueLock lock, @Nullable Device localDevice) {
        this.context = context;
        this.lock = lock;
        int reserved = context.progressAgent().reserveIndex();
        try (Rollback rollback = new Rollback()) {
            rollback.add(() -> context.progressAgent().releaseIndex(reserved));
            local = localDevice == null ? null : localDevice.createCompletionQueue(lock);
            rollback.commit();
        }
        index = reserved;
        doorbells = context.doorbells();
        doorbells.setAwake(index);
        doorbells.requestAsyncProgress(index, false);
        context.progressAgent().add(index, this);
    }

    @Override
    public QueueLock lock() {
        return lock;
    }

    @Override
    public CompletionQueue onDevice() {
        return Objects.requireNonNull(local);
    }

    @Override
    public boolean progress() {
        boolean progressed = takeCompletions();
        return (local != null && local.progress()) || progressed;
    }

    @Override
    public boolean arm() {
        assert lock.isHeldByCurrentThread();
        if (local == null) {
            doorbells.prepareSleep(index);
        } else {
            doorbells.prepareDeviceSleep(index);
        }
        if (takeCompletions() || (local != null && !local.arm())) {
            doorbells.setAwake(index);
            return false;
        }
        return true;
    }

    @Override
    public void sleep(long nanos) {
        if (local == null) {
            doorbells.sleep(index, futex, nanos);
        } else {
            local.sleep(nanos);
            doorbells.setAwake(index);
        }
    }

    @Override
    public void wake() {
        assert lock.isHeldByCurrentThread();
        if (local == null) {
            doorbells.wakeUp(index);
        } else {
            local.wake();
        }
    }

    @Override
    public void requestAsyncProgress(boolean on) {
        requestAsyncProxyProgress(on);
        if (local != null) {
            local.requestAsyncProgress(on);
        }
    }

    @Override
    public void close() {
        lock.run(() -> closed = true);
        if (knownToProxy) {
            context.rpc().callQuietly(new FreeQueue(index));
        }
        context.progressAgent().remove(index, this);
        if (local != null) {
            local.close();
        }
    }

    int index() {
        return index;
    }

    /** While on, the progress agent takes each completion from the proxy as it arrives. Calls nest. */
    void requestAsyncProxyProgress(boolean on) {
        assert lock.isHeldByCurrentThread();
        asyncProgressRequests += on ? 1 : -1;
        doorbells.requestAsyncProgress(index, asyncProgressRequests > 0);
        if (on && doorbells.hasPending(index)) {
            doorbells.wakeProgressAgent(index);
        }
    }

    /** Describes a work queue on this CQ, for a QP that is about to be created in the proxy. */
    QueueShape describe(WorkQueue work, int depth) {
        knownToProxy = true;
        return new QueueShape(index, depth, work.maxSegments(), work.waitsForSolicited());
    }

    void add(int qp, QueueForwarder forwarder, WorkQueue work) {
        lock.run(() -> {
            forwarders.add(qp, forwarder);
            if (work.waitsForSolicited()) {
                waitingForSolicited.add(work);
            }
        });
    }

    void remove(int qp, QueueForwarder forwarder, WorkQueue work) {
        lock.run(() -> {
            forwarders.remove(qp, forwarder);
            waitingForSolicited.remove(work);
        });
    }

    /** Acquires the lock, and takes the completions that have come from the proxy. */
    void pollProxy() {
        assert !lock.isHeldByCurrentThread();
        lock.lock();
        try {
            if (!closed) {
                takeCompletions();
            }
        } finally {
            lock.unlock();
        }
    }

    private boolean takeCompletions() {
        assert lock.isHeldByCurrentThread();
        boolean solicited = doorbells.takeSolicited(index);
        if (!solicited && !doorbells.hasPending(index)) {
            return false;
        }
        doorbells.drainPending(index, pendingHandler);
        if (solicited && !waitingForSolicited.isEmpty()) {
            waitingForSolicited.get(0).solicited();
        }
        return true;
    }

    private void progressForwarders(int bit) {
        List<QueueForwarder> pending = forwarders.get(bit);
        for (int i = 0; i < pending.size(); i++) {
            pending.get(i).progress();
        }
    }
}
