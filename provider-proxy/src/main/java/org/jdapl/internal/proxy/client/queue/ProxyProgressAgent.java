package org.jdapl.internal.proxy.client.queue;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.proxy.wire.DoorbellIndex;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;

/** Takes results for an application that is not polling, when the proxy or a queue asks for that. */
public final class ProxyProgressAgent {
    /** A low watermark is noticed only by taking results. */
    private static final long PATROL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long FOREVER_NANOS = TimeUnit.DAYS.toNanos(1);

    private final ProxyDoorbellPage board;
    private final Futex futex = new Futex();
    private final DoorbellIndex<ProxyCompletionQueue> byMark = new DoorbellIndex<>();
    private final List<ProxyCompletionQueue> queues = new CopyOnWriteArrayList<>();
    private final IntConsumer visitor = this::visit;
    private final Consumer<ProxyCompletionQueue> catchUp = ProxyCompletionQueue::catchUp;
    private final AtomicInteger pools = new AtomicInteger();
    private final Thread thread;
    private volatile boolean stopped;

    public ProxyProgressAgent(ProxyDoorbellPage board) {
        this.board = board;
        thread = Threads.daemon("proxy-progress", () -> {
            while (!stopped) {
                Log.runLoggingFailure(this::run);
            }
        });
        thread.start();
    }

    /** With the control lock, like the three that follow. */
    public void add(ProxyCompletionQueue queue) {
        queues.add(queue);
        byMark.add(queue.index, queue);
    }

    public void remove(ProxyCompletionQueue queue) {
        queues.remove(queue);
        byMark.remove(queue.index, queue);
    }

    /** Counts the shared receive queues, for whose sake it patrols. */
    void countPools(int change) {
        pools.addAndGet(change);
        board.rouse(ProxyDoorbellPage.PROGRESS);
    }

    public void stop() {
        stopped = true;
        board.rouse(ProxyDoorbellPage.PROGRESS);
        Threads.join(thread);
    }

    /** On any thread with no queue lock: takes all results, and so has each such lock once. */
    public void catchUpAll() {
        queues.forEach(catchUp);
    }

    private void run() {
        long lastPatrol = System.nanoTime();
        while (!stopped) {
            board.takeMarks(ProxyDoorbellPage.PROGRESS, visitor);
            if (pools.get() > 0 && System.nanoTime() - lastPatrol >= PATROL_NANOS) {
                lastPatrol = System.nanoTime();
                catchUpAll();
            }
            board.prepareSleep(ProxyDoorbellPage.PROGRESS);
            if (stopped || board.hasMarks(ProxyDoorbellPage.PROGRESS)) {
                board.setAwake(ProxyDoorbellPage.PROGRESS);
            } else {
                board.sleep(ProxyDoorbellPage.PROGRESS, futex, pools.get() > 0 ? PATROL_NANOS : FOREVER_NANOS);
            }
        }
    }

    private void visit(int mark) {
        List<ProxyCompletionQueue> marked = byMark.get(mark);
        for (int i = 0; i < marked.size(); i++) {
            marked.get(i).catchUp();
        }
    }
}
