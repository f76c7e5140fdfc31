package org.jdapl.internal.common.cm.wire;

import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.common.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * A {@link CmSocket} over a UD queue pair of any device. A queue lock guards the two work queues, and the control lock
 * guards the rest.
 */
public final class UdSocket implements CmSocket {
    private static final long CLOSE_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long RESTART_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Device device;
    private final Scheduler scheduler;
    private final Log log;
    private final Consumer<byte[]> receiver;
    private final int slotBytes;
    private final int depth;
    private final QueueLock lock = new QueueLock();
    private final DeliveryQueue deliveries;
    private final Rollback resources = new Rollback();
    private final AddressHandleCache handles;
    private final ProtectionDomain domain;
    private final Registration memory;
    private final Sends sends;
    private final Receives receives;
    private final QueuePair qp;
    private volatile boolean closed;
    private boolean restarting;

    /** Why the socket can never work again, if that is so. */
    private @Nullable String death;

    private volatile @Nullable Thread restarter;

    /**
     * Opens a socket.
     *
     * @param qKey the Q_Key of the datagrams
     * @param maxMessage the largest datagram, in bytes
     * @param depth how many datagrams can be queued in each direction
     * @param receiver gets each datagram, without its global route header, in a task of the scheduler
     */
    public UdSocket(CmContext context, int qKey, int maxMessage, int depth, Consumer<byte[]> receiver) {
        device = context.device();
        scheduler = context.scheduler();
        log = context.log();
        assert scheduler.holdsControlLock();
        this.receiver = receiver;
        deliveries = new DeliveryQueue(scheduler, this::submitReceives);
        this.depth = Math.min(depth, device.attributes().maxQueueDepth());
        slotBytes = QueuePair.DATAGRAM_HEADER_BYTES + maxMessage;
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            domain = device.createProtectionDomain();
            resources.add(domain::close);
            ProtectionDomain.Allocation allocation =
                    domain.allocate(2L * this.depth * slotBytes, Set.of(Privilege.LOCAL_WRITE));
            memory = allocation.registration();
            resources.add(allocation.mapping()::unmap);
            resources.add(() -> memory.close(allocation.mapping()));
            handles = new AddressHandleCache(scheduler, log, domain, new Transmitter(), this.depth);
            resources.add(() -> runWithControlLock(handles::close));
            CompletionQueue queue = device.createCompletionQueue(lock);
            resources.add(queue::close);
            sends = new Sends(queue);
            receives = new Receives(queue);
            qp = domain.createQueuePair(
                    new QueuePairSpec(ServiceType.DATAGRAM, sends, receives, null, qKey, new ErrorListener()));
            resources.add(qp::close);
            resources.add(this::stop);
            lock.run(() -> {
                receives.fill();
                queue.requestAsyncProgress(true);
            });
            rollback.commit();
        }
    }

    @Override
    public int queuePair() {
        return qp.number();
    }

    @Override
    public void send(FabricAddress peer, int queuePair, byte[] message) {
        assert scheduler.holdsControlLock();
        Objects.checkIndex(message.length, slotBytes - QueuePair.DATAGRAM_HEADER_BYTES + 1);
        if (death != null) {
            throw new DatException(ReturnType.INVALID_STATE, death);
        }
        if (!closed) {
            handles.send(new QueuePairAddress(peer, queuePair), message);
        }
    }

    @Override
    public Optional<String> failure(FabricAddress peer) {
        return Optional.ofNullable(death).or(() -> handles.failure(peer));
    }

    @Override
    public void afterDeliveriesFrom(FabricAddress peer, Runnable task) {
        assert scheduler.holdsControlLock();
        deliveries.afterDeliveriesFrom(peer, task);
    }

    @Override
    public void forget(FabricAddress peer) {
        assert scheduler.holdsControlLock();
        handles.forget(peer);
    }

    @Override
    public void shutDown() {
        assert scheduler.holdsControlLock();
        closed = true;
    }

    @Override
    public void close() {
        closed = true;
        Thread thread = restarter;
        if (thread != null) {
            Threads.join(thread);
        }
        // The last datagrams are DREQs and rejects that peers wait for, so give them time to leave the device.
        Backoff.until(() -> !handles.isResolving() && unfinishedSends() == 0, CLOSE_TIMEOUT_NANOS);
        resources.close();
    }

    private void stop() {
        runWithControlLock(qp::stop);
        awaitUninterruptibly(qp.stopped());
    }

    private void runWithControlLock(Runnable task) {
        awaitUninterruptibly(
                CompletableFuture.runAsync(task, scheduler.holdsControlLock() ? Runnable::run : scheduler::execute));
    }

    /** Memory must not be freed before the step has finished, which it does within the device's deadline. */
    private static void awaitUninterruptibly(CompletableFuture<Void> step) {
        if (!step.isDone()) {
            Backoff.until(step::isDone, Long.MAX_VALUE);
        }
        Futures.result(step);
    }

    private long unfinishedSends() {
        lock.lock();
        try {
            if (sends.posted() > sends.finished()) {
                sends.completionQueue().progress();
            }
            return sends.posted() - sends.finished();
        } finally {
            lock.unlock();
        }
    }

    /** Runs once for a batch of deliveries, because a flood keeps the queue lock busy. */
    private void submitReceives() {
        assert scheduler.holdsControlLock();
        if (!closed && !restarting) {
            lock.run(qp::submitReceives);
        }
    }

    private void deliver(byte[] message) {
        assert scheduler.holdsControlLock();
        if (!closed) {
            receiver.accept(message);
        }
    }

    /**
     * Restarts the QP after an error. A send on a link that is down, or a datagram that is too long, puts the QP into
     * the error state, and the socket must outlive that.
     */
    private void recover(String cause) {
        scheduler.execute(() -> restart(cause));
    }

    private void restart(String cause) {
        assert scheduler.holdsControlLock();
        if (!closed && !restarting) {
            log.connection(() -> "restarting the queue pair for connection requests: " + cause);
            restarting = true;
            qp.stop();
            startRestarter();
        }
    }

    /** The device may take long to stop and restart a QP, so a thread of its own waits for that. */
    private void startRestarter() {
        if (closed) {
            return;
        }
        try {
            Thread thread = Threads.daemon("cm-restart", this::restartQueuePair);
            thread.start();
            restarter = thread;
        } catch (RuntimeException e) {
            retryRestart(e);
        }
    }

    private void restartQueuePair() {
        try {
            awaitUninterruptibly(qp.stopped());
            lock.run(() -> {
                sends.clear();
                receives.clear();
            });
            qp.restart();
            scheduler.execute(this::resume);
        } catch (RuntimeException e) {
            retryRestart(e);
        }
    }

    private void retryRestart(RuntimeException failure) {
        log.connection(() -> "could not restart the queue pair for connection requests: " + Reasons.describe(failure));
        if (failure instanceof DatException known
                && (known.type() == ReturnType.MODEL_NOT_SUPPORTED || known.type() == ReturnType.INVALID_STATE)) {
            scheduler.execute(() -> die(known));
        } else {
            scheduler.schedule(RESTART_RETRY_NANOS, this::startRestarter);
        }
    }

    /** A new QP would not help, because peers know the adapter by this one's number. */
    private void die(DatException failure) {
        assert scheduler.holdsControlLock();
        boolean deviceIsDead = failure.type() == ReturnType.INVALID_STATE;
        death = "the queue pair for connection requests has failed: " + failure.getMessage()
                + (deviceIsDead ? "" : "; open the adapter again to make new connections");
        if (!closed && !deviceIsDead) {
            device.reportFailure(death);
        }
    }

    private void resume() {
        assert scheduler.holdsControlLock();
        restarting = false;
        if (!closed) {
            lock.run(receives::fill);
        }
    }

    private final class Transmitter implements AddressHandleCache.SendQueue {
        @Override
        public void send(DeviceAddressHandle handle, byte[] message) {
            if (!restarting && unfinishedSends() < depth) {
                lock.run(() -> {
                    sends.post(handle, message);
                    qp.submitRequests();
                });
            }
        }

        @Override
        public boolean isIdle() {
            return unfinishedSends() == 0;
        }
    }

    private final class Sends extends WorkQueue {
        Sends(CompletionQueue queue) {
            super(queue, UdSocket.this.depth, 1);
        }

        /** All peers share this queue, so one that does not read must not hold it up. */
        @Override
        public boolean dropsBlockedDatagrams() {
            return true;
        }

        void clear() {
            assert lock.isHeldByCurrentThread();
            reset();
        }

        void post(DeviceAddressHandle handle, byte[] message) {
            assert lock.isHeldByCurrentThread();
            long slot = memory.address() + (depth() + posted() % depth()) * slotBytes;
            RawMemory.copy(message, 0, slot, message.length);
            WorkRequest request = get(posted());
            request.begin(Operation.SEND, 0, CompletionFlags.DEFAULT);
            request.addSegment(memory, slot, message.length);
            request.setAddressHandle(handle);
            commit();
        }

        @Override
        protected void report(
                WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData) {}

        @Override
        protected void onFailure(Operation operation, CompletionStatus status) {
            recover("a send ended with " + status);
        }
    }

    private final class Receives extends WorkQueue {
        Receives(CompletionQueue queue) {
            super(queue, UdSocket.this.depth, 1);
        }

        void clear() {
            assert lock.isHeldByCurrentThread();
            reset();
        }

        void fill() {
            assert lock.isHeldByCurrentThread();
            while (posted() - finished() < depth()) {
                post();
            }
            qp.submitReceives();
        }

        private void post() {
            assert lock.isHeldByCurrentThread();
            WorkRequest request = get(posted());
            request.begin(Operation.RECEIVE, 0, CompletionFlags.DEFAULT);
            request.addSegment(memory, memory.address() + posted() % depth() * slotBytes, slotBytes);
            commit();
        }

        @Override
        protected void report(
                WorkRequest request, Operation operation, CompletionStatus status, long length, int immediateData) {
            if (status == CompletionStatus.SUCCESS) {
                byte[] message = new byte[(int) length - QueuePair.DATAGRAM_HEADER_BYTES];
                RawMemory.copy(
                        request.segment(0).address() + QueuePair.DATAGRAM_HEADER_BYTES, message, 0, message.length);
                deliveries.offer(
                        new QueuePairAddress(
                                datagramSource().port(), datagramSource().queuePair()),
                        () -> deliver(message));
                post();
            }
        }

        @Override
        protected void onFailure(Operation operation, CompletionStatus status) {
            recover("a receive ended with " + status);
        }
    }

    private final class ErrorListener implements QueuePair.Listener {
        @Override
        public void broken(String reason) {
            recover(reason);
        }

        @Override
        public void peerLeft(boolean orderly) {}
    }
}
