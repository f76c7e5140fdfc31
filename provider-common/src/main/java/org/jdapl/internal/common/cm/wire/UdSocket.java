package org.jdapl.internal.common.cm.wire;

import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.config.Log;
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

/**
 * A {@link CmSocket} over a UD queue pair of any device. A queue lock guards the two work queues, and the control lock
 * guards the rest.
 */
public final class UdSocket implements CmSocket {
    /** The most received datagrams that may wait for the scheduler. Further ones are dropped. */
    private static final int MAX_WAITING = 8192;

    private static final long CLOSE_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final Scheduler scheduler;
    private final Log log;
    private final Consumer<byte[]> receiver;
    private final int slotBytes;
    private final int depth;
    private final QueueLock lock = new QueueLock();
    private final AtomicInteger waiting = new AtomicInteger();
    private final Rollback resources = new Rollback();
    private final AddressHandleCache handles;
    private final ProtectionDomain domain;
    private final Registration memory;
    private final Sends sends;
    private final Receives receives;
    private final QueuePair qp;
    private boolean closed;
    private boolean restarting;

    /**
     * Opens a socket.
     *
     * @param qKey the Q_Key of the datagrams
     * @param maxMessage the largest datagram, in bytes
     * @param depth how many datagrams can be queued in each direction
     * @param receiver gets each datagram, without its global route header, in a task of the scheduler
     */
    public UdSocket(CmContext context, int qKey, int maxMessage, int depth, Consumer<byte[]> receiver) {
        scheduler = context.scheduler();
        log = context.log();
        assert scheduler.holdsControlLock();
        this.receiver = receiver;
        this.depth = Math.min(depth, context.device().attributes().maxQueueDepth());
        slotBytes = QueuePair.DATAGRAM_HEADER_BYTES + maxMessage;
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            domain = context.device().createProtectionDomain();
            resources.add(domain::close);
            ProtectionDomain.Allocation allocation =
                    domain.allocate(2L * this.depth * slotBytes, Set.of(Privilege.LOCAL_WRITE));
            memory = allocation.registration();
            resources.add(allocation.mapping()::unmap);
            resources.add(() -> memory.close(allocation.mapping()));
            handles = new AddressHandleCache(scheduler, log, domain, new Transmitter(), this.depth);
            resources.add(handles::close);
            CompletionQueue queue = context.device().createCompletionQueue(lock);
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
        if (!closed) {
            handles.send(peer, queuePair, message);
        }
    }

    @Override
    public void forget(FabricAddress peer) {
        assert scheduler.holdsControlLock();
        handles.forget(peer);
    }

    @Override
    public void close() {
        assert scheduler.holdsControlLock();
        closed = true;
        // The last datagrams are DREQs and rejects that peers wait for, so give them time to leave the device.
        Backoff.until(() -> !handles.flush() && unfinishedSends() == 0, CLOSE_TIMEOUT_NANOS);
        resources.close();
    }

    private void stop() {
        qp.stop();
        Futures.await(qp.stopped(), () -> false);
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

    private void deliver(byte[] message) {
        assert scheduler.holdsControlLock();
        waiting.decrementAndGet();
        if (!closed) {
            lock.run(qp::submitReceives);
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

    @SuppressWarnings("FutureReturnValueIgnored") // A stop never fails.
    private void restart(String cause) {
        assert scheduler.holdsControlLock();
        if (!closed && !restarting) {
            restarting = true;
            log.connection(() -> "restarting the queue pair for connection requests: " + cause);
            qp.stop();
            qp.stopped().thenRun(() -> scheduler.execute(this::resume));
        }
    }

    private void resume() {
        restarting = false;
        if (!closed) {
            lock.run(() -> {
                sends.clear();
                receives.clear();
            });
            qp.restart();
            lock.run(receives::fill);
        }
    }

    private final class Transmitter implements AddressHandleCache.SendQueue {
        @Override
        public void send(DeviceAddressHandle handle, byte[] message) {
            if (unfinishedSends() < depth) {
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
            if (status == CompletionStatus.SUCCESS && waiting.get() < MAX_WAITING) {
                byte[] message = new byte[(int) length - QueuePair.DATAGRAM_HEADER_BYTES];
                RawMemory.copy(
                        request.segment(0).address() + QueuePair.DATAGRAM_HEADER_BYTES, message, 0, message.length);
                waiting.incrementAndGet();
                scheduler.execute(() -> deliver(message));
            }
            if (status == CompletionStatus.SUCCESS) {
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
