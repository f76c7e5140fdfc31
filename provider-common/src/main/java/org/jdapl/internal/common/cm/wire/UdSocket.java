package org.jdapl.internal.common.cm.wire;

import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.ProtectionDomain;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.CompletionQueue;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Rollback;

/** A {@link CmSocket} over a UD queue pair of any device. */
public final class UdSocket implements CmSocket {
    /** Received datagrams that may wait for the scheduler. A flood beyond this is dropped. */
    private static final int MAX_WAITING = 8192;

    private static final long CLOSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final CmContext context;
    private final Consumer<byte[]> receiver;
    private final int slotBytes;
    private final int depth;
    private final QueueLock lock = new QueueLock();
    private final AtomicInteger waiting = new AtomicInteger();
    private final Rollback resources = new Rollback();
    private final AddressHandleCache routes;
    private final ProtectionDomain domain;
    private final Registration memory;
    private final Sends sends;
    private final Receives receives;
    private final QueuePair pair;
    private boolean closed;

    /**
     * Opens a socket.
     *
     * @param key the Q_Key
     * @param maxMessage the largest datagram, in bytes
     * @param depth how many can be queued each way
     * @param receiver gets each datagram, without its route header, from the scheduler
     */
    public UdSocket(CmContext context, int key, int maxMessage, int depth, Consumer<byte[]> receiver) {
        this.context = context;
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
            routes = new AddressHandleCache(context, domain, new Transmitter(), this.depth);
            resources.add(routes::close);
            CompletionQueue queue = context.device().createCompletionQueue(lock);
            resources.add(queue::close);
            sends = new Sends(queue);
            receives = new Receives(queue);
            pair = domain.createQueuePair(
                    new QueuePairSpec(ServiceType.DATAGRAM, sends, receives, null, key, new Failures()));
            resources.add(pair::close);
            resources.add(pair::stop);
            lock.run(() -> {
                receives.fill();
                queue.requestAsyncProgress(true);
            });
            rollback.commit();
        }
    }

    @Override
    public int queuePair() {
        return pair.number();
    }

    @Override
    public void send(FabricAddress peer, int queuePair, byte[] message) {
        Objects.checkIndex(message.length, slotBytes - QueuePair.DATAGRAM_HEADER_BYTES + 1);
        if (!closed) {
            routes.send(peer, queuePair, message);
        }
    }

    @Override
    public void forget(FabricAddress peer) {
        routes.forget(peer);
    }

    @Override
    public void close() {
        closed = true;
        // The last datagrams say goodbye to peers; let them leave the device.
        long start = System.nanoTime();
        while ((routes.flush() || unfinishedSends() > 0) && System.nanoTime() - start < CLOSE_NANOS) {
            LockSupport.parkNanos(CLOSE_NANOS / 1000);
        }
        resources.close();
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
        waiting.decrementAndGet();
        if (!closed) {
            lock.run(pair::submitReceives);
            receiver.accept(message);
        }
    }

    /** A send on a link that is down, or a datagram that is too long, is the end of a queue pair but not of the socket. */
    private void recover(String trouble) {
        context.scheduler().execute(() -> {
            if (!closed) {
                context.log().connection(() -> "restarting the queue pair for connection requests: " + trouble);
                pair.stop();
                lock.run(() -> {
                    sends.clear();
                    receives.clear();
                });
                pair.restart();
                lock.run(receives::fill);
            }
        });
    }

    private final class Transmitter implements AddressHandleCache.SendQueue {
        @Override
        public void send(DeviceAddressHandle route, byte[] message) {
            if (unfinishedSends() < depth) {
                lock.run(() -> {
                    sends.post(route, message);
                    pair.submitRequests();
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
            reset();
        }

        void post(DeviceAddressHandle route, byte[] message) {
            long slot = memory.address() + (depth() + posted() % depth()) * slotBytes;
            RawMemory.copy(message, 0, slot, message.length);
            WorkRequest request = get(posted());
            request.begin(Operation.SEND, 0, CompletionFlags.DEFAULT);
            request.addSegment(memory, slot, message.length);
            request.setAddressHandle(route);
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
            reset();
        }

        void fill() {
            while (posted() - finished() < depth()) {
                post();
            }
            pair.submitReceives();
        }

        private void post() {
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
                context.scheduler().execute(() -> deliver(message));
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

    private final class Failures implements QueuePair.Listener {
        @Override
        public void broken(String reason) {
            recover(reason);
        }

        @Override
        public void peerLeft(boolean orderly) {}
    }
}
