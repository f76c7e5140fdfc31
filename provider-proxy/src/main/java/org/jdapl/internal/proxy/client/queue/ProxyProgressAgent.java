package org.jdapl.internal.proxy.client.queue;

import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.AgentRunner;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.proxy.wire.DoorbellIndex;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;

/** The thread that polls an adapter's CQs when the application does not. The proxy or a CQ wakes it up for that. */
final class ProxyProgressAgent {
    /**
     * How often all CQs are polled while there is an SRQ, whose low watermark is noticed only by taking completions.
     */
    private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long FOREVER_NANOS = TimeUnit.DAYS.toNanos(1);

    private final ProxyDoorbellPage doorbells;

    private final Futex futex = new Futex();
    private final BitSet usedIndexes = new BitSet();
    private final DoorbellIndex<ProxyCompletionQueue> byIndex = new DoorbellIndex<>();
    private final List<ProxyCompletionQueue> cqs = new CopyOnWriteArrayList<>();
    private final IntConsumer pendingHandler = this::pollPending;
    private final Consumer<ProxyCompletionQueue> poll = ProxyCompletionQueue::pollProxy;
    private final AtomicInteger srqCount = new AtomicInteger();
    private final AgentRunner runner;
    private long lastPeriodicPoll = System.nanoTime();

    ProxyProgressAgent(ProxyDoorbellPage doorbells) {
        this.doorbells = doorbells;

        runner = new AgentRunner("proxy-progress", this::doWork, this::wakeUp);
    }

    void start() {
        runner.start();
    }

    void stop() {
        runner.stop();
    }

    /** Reserves the doorbell for a new CQ, or throws if all are in use. */
    synchronized int reserveIndex() {
        int index = usedIndexes.nextClearBit(0);
        if (index == ProxyDoorbellPage.MAX_CQS) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "an adapter that goes through a proxy has at most " + ProxyDoorbellPage.MAX_CQS
                            + " dispatchers, including those that jdapl uses internally; close some");
        }
        usedIndexes.set(index);
        return index;
    }

    synchronized void releaseIndex(int index) {
        usedIndexes.clear(index);
    }

    synchronized void add(int index, ProxyCompletionQueue cq) {
        cqs.add(cq);
        byIndex.add(index, cq);
    }

    synchronized void remove(int index, ProxyCompletionQueue cq) {
        cqs.remove(cq);
        byIndex.remove(index, cq);
        releaseIndex(index);
    }

    void countSrqs(int change) {
        srqCount.addAndGet(change);
        wakeUp();
    }

    void pollAll() {
        assert HeldLocks.none();
        cqs.forEach(poll);
    }

    private void wakeUp() {
        doorbells.wakeUp(ProxyDoorbellPage.PROGRESS);
    }

    private void doWork() {
        doorbells.drainPending(ProxyDoorbellPage.PROGRESS, pendingHandler);
        if (srqCount.get() > 0 && System.nanoTime() - lastPeriodicPoll >= POLL_INTERVAL_NANOS) {
            lastPeriodicPoll = System.nanoTime();
            pollAll();
        }
        doorbells.prepareSleep(ProxyDoorbellPage.PROGRESS);
        if (runner.isStopped() || doorbells.hasPending(ProxyDoorbellPage.PROGRESS)) {
            doorbells.setAwake(ProxyDoorbellPage.PROGRESS);
        } else {
            doorbells.sleep(
                    ProxyDoorbellPage.PROGRESS, futex, srqCount.get() > 0 ? POLL_INTERVAL_NANOS : FOREVER_NANOS);
        }
    }

    private void pollPending(int bit) {
        List<ProxyCompletionQueue> pending = byIndex.get(bit);
        for (int i = 0; i < pending.size(); i++) {
            pending.get(i).pollProxy();
        }
    }
}
