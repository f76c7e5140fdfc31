package org.jdapl.internal.proxy.server.resource;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.concurrent.AdaptiveSpin;
import org.jdapl.internal.common.concurrent.AgentRunner;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.DoorbellIndex;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;

/**
 * The thread that gives a client's posts to the device, and polls that client's CQs. While it sleeps, it requests async
 * progress from the device.
 */
final class ForwardingAgent {
    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    /**
     * The longest sleep while a source is watched, or a CQ is armed for solicited messages only. An HCA then raises no
     * event for other messages, but the client's polls must still come to see them.
     */
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long FOREVER_NANOS = TimeUnit.DAYS.toNanos(1);

    /** How often the sources that are watched are rechecked, at most, while the agent is busy. */
    private static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** A QP or an SRQ, to which the client posts. */
    interface Source {
        /**
         * Takes the new posts, and tells whether there were any. The caller holds the queue lock.
         *
         * @throws DatException for an invalid post
         */
        boolean takePosts();

        /** Looks at what changes without notice, and tells whether to do so again. The caller holds the queue lock. */
        boolean recheck();
    }

    private final Device device;
    private final ProxyDoorbellPage doorbells;
    private final QueueLock lock;

    private final AdaptiveSpin spin;
    private final Consumer<String> disconnect;
    private final Futex futex = new Futex();
    private final IntConsumer pendingHandler = this::takePending;
    private final AgentRunner runner;
    private final AtomicInteger waitingForSolicited = new AtomicInteger();

    // The queue lock guards the next six.
    private final DoorbellIndex<Source> sources = new DoorbellIndex<>();
    private final List<CompletionQueue> cqs = new ArrayList<>();
    private final Queue<ClientSrq> srqsToSubmit = new ArrayDeque<>();
    private final List<Source> watched = new ArrayList<>();
    private boolean asyncProgress;
    private boolean tookPosts;

    ForwardingAgent(
            Device device, ProxyDoorbellPage doorbells, QueueLock lock, boolean spins, Consumer<String> disconnect) {

        this.device = device;
        this.doorbells = doorbells;
        this.lock = lock;

        this.disconnect = disconnect;
        spin = AdaptiveSpin.ifMultiprocessor(spins ? SPIN_NANOS : 0);
        runner = new AgentRunner("proxy-forward", this::doWork, this::wakeUp);
    }

    void start() {
        RequestChecks.inProxy(() -> {
            runner.start();
            return runner;
        });
    }

    void stop() {
        runner.stop();
    }

    void addCq(CompletionQueue cq) {
        lock.run(() -> {
            cqs.add(cq);
            if (asyncProgress) {
                cq.requestAsyncProgress(true);
            }
        });
    }

    void removeCq(CompletionQueue cq) {
        lock.run(() -> {
            cqs.remove(cq);
            if (asyncProgress) {
                cq.requestAsyncProgress(false);
            }
        });
    }

    /** Counts the work queues that wait for solicited messages. */
    void countSolicitedWaits(int change) {
        waitingForSolicited.addAndGet(change);
        wakeUp();
    }

    void add(int id, Source source) {
        lock.run(() -> sources.add(id, source));
    }

    void remove(int id, Source source) {
        lock.run(() -> {
            sources.remove(id, source);
            watched.remove(source);
        });
    }

    /** Calls a source's {@link Source#recheck} from time to time, until that returns false. */
    void watch(Source source) {
        assert lock.isHeldByCurrentThread();
        watched.add(source);
        if (asyncProgress) {
            // The session's thread has taken the post, and the agent's sleep has no end.
            wakeUp();
        }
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

    private void wakeUp() {
        doorbells.wakeUp(ProxyDoorbellPage.FORWARDER);
    }

    /** The loop is here and not in the runner because it spins for a time that starts with the last work done. */
    private void doWork() {
        try {
            long lastWork = System.nanoTime();
            long lastRecheck = lastWork;
            long allowed = -1;
            while (!runner.isStopped()) {
                boolean worked = step(true);
                long now = System.nanoTime();
                if (now - lastRecheck >= RECHECK_NANOS) {
                    lastRecheck = now;
                    recheck();
                }
                if (worked) {
                    spin.succeeded(lastWork, allowed);
                    lastWork = now;
                    allowed = -1;
                    continue;
                }
                allowed = allowed < 0 ? spin.begin() : allowed;
                if (now - lastWork < allowed) {
                    Thread.onSpinWait();
                } else {
                    spin.failed(allowed);
                    allowed = 0;
                    sleep();
                }
            }
        } catch (RuntimeException | Error e) {
            // The state of the client's queues is unknown now, so the runner must not try again.
            runner.requestStop();
            disconnect.accept("forwarding the client's operations failed with " + e);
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

    private void recheck() {
        lock.lock();
        try {
            int kept = 0;
            for (int i = 0; i < watched.size(); i++) {
                Source source = watched.get(i);
                if (source.recheck()) {
                    watched.set(kept++, source);
                }
            }
            while (watched.size() > kept) {
                watched.remove(watched.size() - 1);
            }
        } finally {
            lock.unlock();
        }
    }

    private void sleep() {
        doorbells.prepareSleep(ProxyDoorbellPage.FORWARDER);
        boolean watches = requestAsyncProgress(true);
        if (runner.isStopped() || doorbells.hasPending(ProxyDoorbellPage.FORWARDER)) {
            doorbells.setAwake(ProxyDoorbellPage.FORWARDER);
        } else {
            boolean polls = watches
                    || (waitingForSolicited.get() > 0
                            && !device.attributes().identity().oneHost());
            doorbells.sleep(ProxyDoorbellPage.FORWARDER, futex, polls ? POLL_NANOS : FOREVER_NANOS);
        }
        requestAsyncProgress(false);
    }

    /** Also tells whether any source is watched. */
    private boolean requestAsyncProgress(boolean on) {
        lock.lock();
        try {
            asyncProgress = on;
            for (int i = 0; i < cqs.size(); i++) {
                cqs.get(i).requestAsyncProgress(on);
            }
            return !watched.isEmpty();
        } finally {
            lock.unlock();
        }
    }
}
