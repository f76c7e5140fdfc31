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
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.server.quota.ResourceCost;
import org.jdapl.internal.proxy.wire.DoorbellIndex;
import org.jdapl.internal.proxy.wire.ProxyDoorbellPage;
import org.jdapl.internal.proxy.wire.Requests.QueueShape;

/**
 * The thread that gives a client's posts to the device and drives its completion queues. Before it sleeps it asks the
 * device's own thread to keep watch.
 */
final class ForwardingAgent {
    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    /** A card need not wake anyone for a message that is not solicited, but a client's polls must come to see it. */
    private static final long UNSOLICITED_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long FOREVER_NANOS = TimeUnit.DAYS.toNanos(1);

    /** What a completion queue is charged as. On verbs it has buffers and descriptors. */
    private static final ResourceCost QUEUE_COST = new ResourceCost(3, 3, 64 << 10);

    /** What takes posts. */
    interface Source {
        /** With the queue lock: takes them, and tells whether there were any. It throws for one that is not allowed. */
        boolean takePosts();
    }

    private final Device device;
    private final ProxyDoorbellPage board;
    private final QueueLock lock;
    private final ResourceTable ledger;
    private final long spinNanos;
    private final Consumer<String> dismissal;
    private final Futex futex = new Futex();
    private final IntConsumer taker = this::take;
    private final Thread thread;

    /** Guarded by the control lock. */
    private final Map<Integer, CqSlot> places = new HashMap<>();

    // Guarded by the queue lock
    private final DoorbellIndex<Source> sources = new DoorbellIndex<>();
    private final List<CompletionQueue> queues = new ArrayList<>();
    private final Queue<ClientSrq> fedPools = new ArrayDeque<>();
    private boolean watching;
    private boolean moved;

    private final AtomicInteger waitingForSolicited = new AtomicInteger();
    private volatile boolean stopped;

    /** The device's queue for a place on the board, and how many work queues use it. */
    private record CqSlot(CompletionQueue queue, Runnable refund, AtomicInteger users) {}

    ForwardingAgent(
            Device device,
            ProxyDoorbellPage board,
            QueueLock lock,
            ResourceTable ledger,
            boolean spins,
            Consumer<String> dismissal) {
        this.device = device;
        this.board = board;
        this.lock = lock;
        this.ledger = ledger;
        this.dismissal = dismissal;
        spinNanos = spins && Runtime.getRuntime().availableProcessors() > 1 ? SPIN_NANOS : 0;
        thread = Threads.daemon("proxy-mover", this::run);
        thread.start();
    }

    /** With the control lock, like the six that follow: returns the queue for a work queue, until {@link #leave}. */
    CompletionQueue join(QueueShape shape) {
        RequestChecks.requireRange("the place of a queue", shape.queue(), 0, ProxyDoorbellPage.MAX_QUEUES - 1);
        CqSlot place = places.computeIfAbsent(shape.queue(), index -> newPlace());
        place.users().incrementAndGet();
        if (shape.waitsForSolicited()) {
            waitingForSolicited.incrementAndGet();
            board.rouse(ProxyDoorbellPage.MOVER);
        }
        return place.queue();
    }

    void leave(QueueShape shape) {
        Objects.requireNonNull(places.get(shape.queue())).users().decrementAndGet();
        waitingForSolicited.addAndGet(shape.waitsForSolicited() ? -1 : 0);
    }

    void freeQueue(int index) {
        CqSlot place = places.get(index);
        if (place != null) {
            if (place.users().get() > 0) {
                throw RequestChecks.invalid("the queue is in use");
            }
            places.remove(index);
            lock.run(() -> {
                queues.remove(place.queue());
                if (watching) {
                    place.queue().requestAsyncProgress(false);
                }
            });
            place.queue().close();
            place.refund().run();
        }
    }

    void freeQueues() {
        List.copyOf(places.keySet()).forEach(this::freeQueue);
    }

    void add(int id, Source source) {
        lock.run(() -> sources.add(id, source));
    }

    void remove(int id, Source source) {
        lock.run(() -> sources.remove(id, source));
    }

    void stop() {
        stopped = true;
        // The client can put the futex back just as we change it.
        while (thread.isAlive()) {
            board.rouse(ProxyDoorbellPage.MOVER);
            LockSupport.parkNanos(SPIN_NANOS);
        }
    }

    /** With the queue lock: has a pool's receives submitted, which must be done without that lock. */
    void submitLater(ClientSrq pool) {
        fedPools.add(pool);
    }

    /** Without the queue lock. */
    void takePosts() {
        step(false);
    }

    private CqSlot newPlace() {
        try (Rollback rollback = new Rollback()) {
            Runnable refund = ledger.chargeQueue(QUEUE_COST);
            rollback.add(refund);
            CompletionQueue queue = device.createCompletionQueue(lock);
            lock.run(() -> {
                queues.add(queue);
                if (watching) {
                    queue.requestAsyncProgress(true);
                }
            });
            rollback.commit();
            return new CqSlot(queue, refund, new AtomicInteger());
        }
    }

    private void run() {
        try {
            long lastWork = System.nanoTime();
            while (!stopped) {
                if (step(true)) {
                    lastWork = System.nanoTime();
                } else if (System.nanoTime() - lastWork < spinNanos) {
                    Thread.onSpinWait();
                } else {
                    sleep();
                }
            }
        } catch (RuntimeException | VirtualMachineError e) {
            dismissal.accept("its work failed with " + e);
        }
    }

    private boolean step(boolean drives) {
        boolean worked;
        ClientSrq fed;
        lock.lock();
        try {
            moved = false;
            if (board.hasMarks(ProxyDoorbellPage.MOVER)) {
                board.takeMarks(ProxyDoorbellPage.MOVER, taker);
            }
            worked = moved;
            for (int i = 0; drives && i < queues.size(); i++) {
                worked |= queues.get(i).progress();
            }
            fed = fedPools.poll();
        } finally {
            lock.unlock();
        }
        while (fed != null) {
            fed.submit();
            lock.lock();
            fed = fedPools.poll();
            lock.unlock();
        }
        return worked;
    }

    private void take(int mark) {
        List<Source> marked = sources.get(mark);
        for (int i = 0; i < marked.size(); i++) {
            try {
                moved |= marked.get(i).takePosts();
            } catch (DatException e) {
                dismissal.accept(e.getMessage());
            }
        }
    }

    private void sleep() {
        setWatching(true);
        board.prepareSleep(ProxyDoorbellPage.MOVER);
        if (stopped || board.hasMarks(ProxyDoorbellPage.MOVER)) {
            board.setAwake(ProxyDoorbellPage.MOVER);
        } else {
            board.sleep(
                    ProxyDoorbellPage.MOVER,
                    futex,
                    waitingForSolicited.get() > 0
                                    && !device.attributes().identity().oneHost()
                            ? UNSOLICITED_NANOS
                            : FOREVER_NANOS);
        }
        setWatching(false);
    }

    private void setWatching(boolean on) {
        lock.lock();
        try {
            watching = on;
            for (int i = 0; i < queues.size(); i++) {
                queues.get(i).requestAsyncProgress(on);
            }
        } finally {
            lock.unlock();
        }
    }
}
