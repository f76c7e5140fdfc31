package org.jdapl.internal.proxy.server.resource;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.concurrent.AgentRunner;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.DoorbellIndex;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;

/**
 * The thread that gives a client's posts to the device, and polls that client's CQs. While it sleeps, it requests async
 * progress from the device.
 */
final class ForwardingAgent {
    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    /**
     * The longest sleep while a CQ is armed for solicited messages only. An HCA then raises no event for other
     * messages, but the client's polls must still come to see them.
     */
    private static final long UNSOLICITED_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long FOREVER_NANOS = TimeUnit.DAYS.toNanos(1);

    /** The cost of a CQ, which on verbs has buffers and descriptors. */
    private static final ResourceCost CQ_COST = new ResourceCost(3, 3, 64 << 10);

    /** A QP or an SRQ, to which the client posts. */
    interface Source {
        /**
         * Takes the new posts, and tells whether there were any. The caller holds the queue lock.
         *
         * @throws DatException for an invalid post
         */
        boolean takePosts();
    }

    private final Device device;
    private final ProxyDoorbellPage doorbells;
    private final QueueLock lock;
    private final ResourceTable table;
    private final Scheduler scheduler;
    private final long spinNanos;
    private final Consumer<String> disconnect;
    private final Futex futex = new Futex();
    private final IntConsumer pendingHandler = this::takePending;
    private final AgentRunner runner;
    private final AtomicInteger waitingForSolicited = new AtomicInteger();
    private final Map<Integer, CqSlot> cqsByIndex = new HashMap<>();

    // The queue lock guards the next five.
    private final DoorbellIndex<Source> sources = new DoorbellIndex<>();
    private final List<CompletionQueue> cqs = new ArrayList<>();
    private final Queue<ClientSrq> srqsToSubmit = new ArrayDeque<>();
    private boolean asyncProgress;
    private boolean tookPosts;

    /** The device's CQ for one of the client's doorbells, and how many work queues use that CQ. */
    private record CqSlot(CompletionQueue cq, Runnable refund, AtomicInteger users) {}

    ForwardingAgent(
            Device device,
            ProxyDoorbellPage doorbells,
            QueueLock lock,
            ResourceTable table,
            Scheduler scheduler,
            boolean spins,
            Consumer<String> disconnect) {
        this.device = device;
        this.doorbells = doorbells;
        this.lock = lock;
        this.table = table;
        this.scheduler = scheduler;
        this.disconnect = disconnect;
        spinNanos = spins && Runtime.getRuntime().availableProcessors() > 1 ? SPIN_NANOS : 0;
        runner = new AgentRunner("proxy-forward", this::doWork, this::wakeUp);
    }

    void start() {
        runner.start();
    }

    void stop() {
        assert scheduler.holdsControlLock();
        runner.stop();
    }

    /** Returns the CQ for a work queue, and creates it on first use. The CQ is in use until {@link #releaseCq}. */
    CompletionQueue acquireCq(QueueShape shape) {
        assert scheduler.holdsControlLock();
        RequestChecks.requireRange("the index of a CQ", shape.cq(), 0, ProxyDoorbellPage.MAX_CQS - 1);
        CqSlot slot = cqsByIndex.computeIfAbsent(shape.cq(), index -> createCq());
        slot.users().incrementAndGet();
        if (shape.waitsForSolicited()) {
            waitingForSolicited.incrementAndGet();
            wakeUp();
        }
        return slot.cq();
    }

    void releaseCq(QueueShape shape) {
        assert scheduler.holdsControlLock();
        Objects.requireNonNull(cqsByIndex.get(shape.cq())).users().decrementAndGet();
        waitingForSolicited.addAndGet(shape.waitsForSolicited() ? -1 : 0);
    }

    void freeCq(int index) {
        assert scheduler.holdsControlLock();
        CqSlot slot = cqsByIndex.get(index);
        if (slot != null) {
            if (slot.users().get() > 0) {
                throw RequestChecks.invalid("the CQ is in use");
            }
            cqsByIndex.remove(index);
            lock.run(() -> {
                cqs.remove(slot.cq());
                if (asyncProgress) {
                    slot.cq().requestAsyncProgress(false);
                }
            });
            slot.cq().close();
            slot.refund().run();
        }
    }

    void freeCqs() {
        assert scheduler.holdsControlLock();
        List.copyOf(cqsByIndex.keySet()).forEach(this::freeCq);
    }

    void add(int id, Source source) {
        assert scheduler.holdsControlLock();
        lock.run(() -> sources.add(id, source));
    }

    void remove(int id, Source source) {
        assert scheduler.holdsControlLock();
        lock.run(() -> sources.remove(id, source));
    }

    /** Has an SRQ's new receives submitted once the queue lock is released, as the device SPI requires. */
    void submitLater(ClientSrq srq) {
        assert lock.isHeldByCurrentThread();
        srqsToSubmit.add(srq);
    }

    /** Forwards the new posts on the caller's thread. */
    void takePosts() {
        assert !lock.isHeldByCurrentThread();
        step(false);
    }

    private CqSlot createCq() {
        try (Rollback rollback = new Rollback()) {
            Runnable refund = table.chargeQueue(CQ_COST);
            rollback.add(refund);
            CompletionQueue cq = device.createCompletionQueue(lock);
            lock.run(() -> {
                cqs.add(cq);
                if (asyncProgress) {
                    cq.requestAsyncProgress(true);
                }
            });
            rollback.commit();
            return new CqSlot(cq, refund, new AtomicInteger());
        }
    }

    private void wakeUp() {
        doorbells.wakeUp(ProxyDoorbellPage.FORWARDER);
    }

    /** The loop is here and not in the runner because it spins for a time that starts with the last work done. */
    private void doWork() {
        try {
            long lastWork = System.nanoTime();
            while (!runner.isStopped()) {
                if (step(true)) {
                    lastWork = System.nanoTime();
                } else if (System.nanoTime() - lastWork < spinNanos) {
                    Thread.onSpinWait();
                } else {
                    sleep();
                }
            }
        } catch (RuntimeException | Error e) {
            // The state of the client's queues is unknown now, so the runner must not try again.
            runner.requestStop();
            disconnect.accept("the client's work failed with " + e);
        }
    }

    private boolean step(boolean pollCqs) {
        boolean worked;
        ClientSrq srq;
        lock.lock();
        try {
            tookPosts = false;
            if (doorbells.hasPending(ProxyDoorbellPage.FORWARDER)) {
                doorbells.drainPending(ProxyDoorbellPage.FORWARDER, pendingHandler);
            }
            worked = tookPosts;
            for (int i = 0; pollCqs && i < cqs.size(); i++) {
                worked |= cqs.get(i).progress();
            }
            srq = srqsToSubmit.poll();
        } finally {
            lock.unlock();
        }
        while (srq != null) {
            srq.submit();
            lock.lock();
            srq = srqsToSubmit.poll();
            lock.unlock();
        }
        return worked;
    }

    private void takePending(int bit) {
        assert lock.isHeldByCurrentThread();
        List<Source> pending = sources.get(bit);
        for (int i = 0; i < pending.size(); i++) {
            try {
                tookPosts |= pending.get(i).takePosts();
            } catch (DatException e) {
                disconnect.accept(e.getMessage());
            }
        }
    }

    private void sleep() {
        requestAsyncProgress(true);
        doorbells.prepareSleep(ProxyDoorbellPage.FORWARDER);
        if (runner.isStopped() || doorbells.hasPending(ProxyDoorbellPage.FORWARDER)) {
            doorbells.setAwake(ProxyDoorbellPage.FORWARDER);
        } else {
            boolean polls = waitingForSolicited.get() > 0
                    && !device.attributes().identity().oneHost();
            doorbells.sleep(ProxyDoorbellPage.FORWARDER, futex, polls ? UNSOLICITED_POLL_NANOS : FOREVER_NANOS);
        }
        requestAsyncProgress(false);
    }

    private void requestAsyncProgress(boolean on) {
        lock.lock();
        try {
            asyncProgress = on;
            for (int i = 0; i < cqs.size(); i++) {
                cqs.get(i).requestAsyncProgress(on);
            }
        } finally {
            lock.unlock();
        }
    }
}
