package org.jdapl.internal.proxy.client.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.proxy.client.ProxyDevice;
import org.jdapl.internal.proxy.wire.DoorbellIndex;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Requests.FreeQueue;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;
import org.jspecify.annotations.Nullable;

/** Takes the proxy's results for some queues and, with MSS, drives the queue of the device in this process too. */
public final class ProxyCompletionQueue implements CompletionQueue {
    public final int index;

    private final ProxyDevice device;
    private final ProxyDoorbellPage board;
    private final QueueLock lock;
    private final @Nullable CompletionQueue local;
    private final Futex futex = new Futex();
    private final DoorbellIndex<QueueForwarder> feeds = new DoorbellIndex<>();
    private final List<WorkQueue> waitingForSolicited = new ArrayList<>();
    private final IntConsumer reaper = this::reap;
    private int watchers;
    private boolean knownToProxy;
    private boolean closed;

    public ProxyCompletionQueue(ProxyDevice device, int index, QueueLock lock, @Nullable CompletionQueue local) {
        this.device = device;
        this.index = index;
        this.lock = lock;
        this.local = local;
        board = device.board;
        board.setAwake(index);
        board.setWatched(index, false);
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
        boolean moved = takeResults();
        return (local != null && local.progress()) || moved;
    }

    @Override
    public boolean arm() {
        if (local == null) {
            board.prepareSleep(index);
        } else {
            board.prepareAbsence(index);
        }
        if (takeResults() || (local != null && !local.arm())) {
            board.setAwake(index);
            return false;
        }
        return true;
    }

    @Override
    public void sleep(long nanos) {
        if (local == null) {
            board.sleep(index, futex, nanos);
        } else {
            local.sleep(nanos);
            board.setAwake(index);
        }
    }

    @Override
    public void wake() {
        if (local == null) {
            board.rouse(index);
        } else {
            local.wake();
        }
    }

    @Override
    public void requestAsyncProgress(boolean on) {
        watchProxy(on);
        if (local != null) {
            local.requestAsyncProgress(on);
        }
    }

    @Override
    public void close() {
        lock.run(() -> closed = true);
        if (knownToProxy) {
            device.link.tell(new FreeQueue(index));
        }
        device.remove(this);
        if (local != null) {
            local.close();
        }
    }

    /** With the lock: has the progress thread take each result of the proxy's, or stops that. Calls nest. */
    void watchProxy(boolean on) {
        watchers += on ? 1 : -1;
        board.setWatched(index, watchers > 0);
        if (on && board.hasMarks(index)) {
            board.alert(index);
        }
    }

    /** With the control lock, like the two that follow: describes a queue of a pair that is about to be created. */
    QueueShape shape(WorkQueue work, int depth) {
        knownToProxy = true;
        return new QueueShape(index, depth, work.maxSegments(), work.waitsForSolicited());
    }

    void add(QueueForwarder feed) {
        lock.run(() -> {
            feeds.add(feed.id, feed);
            if (feed.work.waitsForSolicited()) {
                waitingForSolicited.add(feed.work);
            }
        });
    }

    void remove(QueueForwarder feed) {
        lock.run(() -> {
            feeds.remove(feed.id, feed);
            waitingForSolicited.remove(feed.work);
        });
    }

    /** Without the lock. */
    void catchUp() {
        lock.lock();
        try {
            if (!closed) {
                takeResults();
            }
        } finally {
            lock.unlock();
        }
    }

    private boolean takeResults() {
        boolean solicited = board.takeSolicited(index);
        if (!solicited && !board.hasMarks(index)) {
            return false;
        }
        board.takeMarks(index, reaper);
        if (solicited && !waitingForSolicited.isEmpty()) {
            waitingForSolicited.get(0).solicited();
        }
        return true;
    }

    private void reap(int mark) {
        List<QueueForwarder> marked = feeds.get(mark);
        for (int i = 0; i < marked.size(); i++) {
            marked.get(i).progress();
        }
    }
}
