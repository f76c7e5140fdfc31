package org.jdapl.internal.openib.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.NotInlined;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.card.QpFlush;
import org.jdapl.internal.openib.card.ScatterToCqe;
import org.jdapl.internal.openib.card.Vendor;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.ffi.LibIbverbs;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.port.QpAttributes;
import org.jdapl.internal.openib.port.UdSourceReader;
import org.jdapl.internal.openib.port.VerbsPort;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ibv_qp}, RC or UD. This class drives the QP's state transitions and reports its errors, and the two work
 * queues post its requests.
 */
public final class VerbsQueuePair implements QueuePair {
    private static final String FOUND_IN_ERROR = "the device put the queue pair in the error state, and gave no cause";

    final ContextOps ops;
    final long qp;
    final long pd;

    private final LibIbverbs verbs = VerbsLibrary.get();
    private final VerbsDeviceContext device;
    private final VerbsPort port;
    private final QueuePairSpec spec;
    private final Listener listener;
    private final VerbsSendQueue sends;
    private final VerbsReceiveQueue receives;
    private final int number;
    private final Rollback resources = new Rollback();

    /** Held during the transitions of a connect, so that the QP is not destroyed under them. */
    private final Object connecting = new Object();

    private volatile Generation generation = new Generation();
    private @Nullable QpAttributes attributeSource;
    private boolean active;
    private volatile CompletableFuture<Void> connection = Futures.done();
    private volatile CompletableFuture<Void> releasedByKernel = Futures.done();
    private volatile @Nullable QpFlush flush;
    private volatile int pkeyIndex;
    private volatile boolean connected;
    private volatile boolean wasInError;
    private volatile boolean stopped;
    private volatile boolean lastWqeReached;

    /**
     * The time from a start of the QP to its stop. Errors belong to a generation, so that a report that the event loop
     * handles late cannot break the QP after a restart.
     */
    private final class Generation {
        private final AtomicBoolean errorReported = new AtomicBoolean();

        /** The first cause that was reported. A flush shows an error too, but not its cause. */
        private final AtomicReference<@Nullable String> cause = new AtomicReference<>();

        @GuardedBy("this")
        private boolean ended;

        /** Tells whether the caller is the first to report an error. */
        boolean claimErrorReport() {
            return !errorReported.getAndSet(true);
        }

        /** Tells the listener that the QP is broken, unless a failed work request has already shown that. */
        synchronized void confirmError() {
            if (!ended && !sends.hasFailed() && !receives.hasFailed()) {
                ended = true;
                listener.broken(Objects.requireNonNullElse(cause.get(), FOUND_IN_ERROR) + linkRemark());
            }
        }

        /** The monitor makes sure that the listener has heard of any error by the time that a stop has taken effect. */
        synchronized void end() {
            if (wasInError) {
                confirmError();
            }
            ended = true;
        }
    }

    /** The arguments of one {@code ibv_modify_qp}. */
    private record Transition(ByteBuffer attributes, int mask) {}

    public VerbsQueuePair(VerbsDeviceContext device, long pd, ScatterToCqe scatter, QueuePairSpec spec) {
        this.device = device;
        this.pd = pd;
        this.spec = spec;
        ops = device.ops();
        port = device.port();
        listener = spec.listener();
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            device.requireAlive("create a queue pair");
            sends = VerbsSendQueue.of(this, spec, device);
            resources.add(sends::releaseReservation);
            UdSourceReader sourceReader = spec.type() == ServiceType.DATAGRAM
                    ? new UdSourceReader(
                            spec.receives().completionQueue().onDevice().lock(), port.isRoce())
                    : null;
            receives = new VerbsReceiveQueue(this, spec, sourceReader, device.vendor());
            resources.add(receives::releaseReservation);
            qp = new QpCreation(device, pd, scatter, spec, sends, receives).create();
            resources.add(this::destroy);
            number = RawMemory.getInt(qp + VerbsAbi.Qp.QP_NUM);
            initialize();
            start();
            device.queues().addQueuePair(qp, this);
            resources.add(() -> device.queues().removeQueuePair(qp));
            catchUp();
            rollback.commit();
        }
    }

    @Override
    public int number() {
        return number;
    }

    /** Makes {@link #connect} take the QP attributes from this source, instead of deriving them from its parameters. */
    public void setAttributeSource(QpAttributes source) {
        assert device.holdsControlLock();
        attributeSource = source;
    }

    /**
     * Says that an iWARP connection request names this QP, which makes it the active side.
     *
     * @param answered completes when the kernel has ended the attempt, one way or the other
     */
    public void onRequestSent(CompletableFuture<Void> answered) {
        assert device.holdsControlLock();
        releasedByKernel = answered;
        active = true;
    }

    @Override
    public void connect(ConnectParams params) {
        assert device.holdsControlLock();
        device.requireAlive("connect a queue pair");
        if (sends instanceof IwarpSendQueue iwarpSends) {
            // The driver finds the QP by its number, and makes the transitions itself.
            iwarpSends.lockAndConnect(params.rdmaReadsOut(), active);
            connected = true;
        } else {
            startTransitions(params);
        }
        if (!stopped) {
            device.pollTimer().addUser(this);
        }
    }

    /**
     * Makes the passive side read the first requests, on siw. That driver sends its accept before it watches the
     * socket, and leaves what arrives in between unread until more arrives.
     */
    public void repeatFirstMarker() {
        if (sends instanceof SiwSendQueue siw) {
            siw.lockAndRepeatMarker();
        }
    }

    private void startTransitions(ConnectParams params) {
        QpAttributes source = attributeSource != null ? attributeSource : new DaplQpAttributes(device, params);
        List<Transition> transitions = new ArrayList<>();
        for (int state : new int[] {VerbsAbi.IBV_QPS_INIT, VerbsAbi.IBV_QPS_RTR, VerbsAbi.IBV_QPS_RTS}) {
            ByteBuffer attributes = attributesFor(state);
            int mask = source.fill(state, attributes);
            if (mask != 0) {
                transitions.add(new Transition(attributes, mask));
            }
        }
        connection = device.resolver().submit(params.peer(), () -> {
            synchronized (connecting) {
                transitions.forEach(transition -> connectStep(transition, params.peer()));
            }
            connected = true;
            return null;
        });
    }

    @Override
    public CompletableFuture<Void> connected() {
        return connection;
    }

    @Override
    public void submitRequests() {
        Entries.submit(sends);
    }

    @Override
    public boolean trySend(Registration memory, long address, int length, boolean suppressed) {
        return Entries.trySend(sends, (VerbsRegion) memory, address, length, suppressed);
    }

    @Override
    public void submitReceives() {
        Entries.submit(receives);
    }

    @Override
    public void reportAllRequests() {
        sends.reportAll();
    }

    @Override
    public void whenDelivered(Runnable action) {
        sends.whenDelivered(action);
    }

    @Override
    public synchronized void stop() {
        if (stopped) {
            return;
        }
        wasInError = device.isDead() || (device.isIwarp() ? generation.cause.get() != null : connected && isInError());
        stopped = true;
        device.pollTimer().removeUser(this);
        // The receive queue stops first, so that no receive is posted unnoticed after the flush.
        receives.lockAndStop();
        int result = enterErrorState();
        sends.lockAndStop();
        boolean hasLastWqe = receives.srq != null && connected && device.vendor() != Vendor.SIW;
        long now = System.nanoTime();
        // If the transition has failed or the device is dead, there is no flush to wait for.
        QpFlush started = new QpFlush(
                now,
                () -> !hasLastWqe || lastWqeReached || device.isDead(),
                () -> (sends.lockAndDrain() && receives.lockAndDrain()) || result != 0 || device.isDead(),
                drained -> endFlush(drained, result));
        flush = started;
        if (!started.tryEnd(now)) {
            device.pollTimer().watch(started);
        }
    }

    @Override
    public synchronized CompletableFuture<Void> stopped() {
        QpFlush current = flush;
        return current == null ? Futures.done() : current.done();
    }

    @Override
    public synchronized void restart() {
        device.requireAlive("restart a queue pair");
        try {
            reinitialize();
        } catch (DatException e) {
            // The same attributes were valid at the creation. The driver irdma leaves a reset QP in the error state.
            throw e.type() == ReturnType.INVALID_PARAMETER
                    ? new DatException(
                            ReturnType.MODEL_NOT_SUPPORTED, port + " cannot restart a queue pair after an error", e)
                    : e;
        }
        generation = new Generation();
        flush = null;
        stopped = false;
        lastWqeReached = false;
        start();
        catchUp();
    }

    @Override
    public void close() {
        stop();
        QpFlush last = Objects.requireNonNull(flush);
        Backoff.until(() -> last.tryEnd(System.nanoTime()), Long.MAX_VALUE);
        synchronized (connecting) {
            resources.close();
        }
        sends.dropRetainedMemory();
        receives.dropRetainedMemory();
    }

    /** Tells whether {@link #stop} or the end of an iWARP connection, and not an error, caused the flush. */
    boolean wasStoppedWithoutError() {
        return device.isIwarp() ? generation.cause.get() == null : stopped && !wasInError;
    }

    /** Handles the event that the QP is in the error state and has completed its last receive from an SRQ. */
    void onLastWqeReached() {
        lastWqeReached = true;
        // A QP on an SRQ has no receives to flush, so this event may be the only sign of the error. A UD QP ignores the
        // event: no peer can break it unnoticed, and the event of a stop may arrive only after the restart.
        if (spec.type() == ServiceType.RELIABLE) {
            reportErrorState();
        }
    }

    /** Handles a change of the partition's index. A UD QP can take the new index only by a restart. */
    void onPartitionMoved() {
        if (spec.type() == ServiceType.DATAGRAM) {
            reportCause("the subnet manager has moved the partition to"
                    + " another index in the partition key table of " + port);
        }
    }

    /** Handles a completion which shows that the device is flushing the QP. */
    void onFlush() {
        assert holdsQueueLock();
        reportErrorState();
    }

    void onPostFailed(int errno) {
        assert holdsQueueLock();
        if (!device.isIwarp() || !hasLostConnection(Math.abs(errno))) {
            reportCause(Errno.failure(Math.abs(errno), "post to " + port).getMessage());
        }
    }

    /** Reports a QP error and its cause, from any thread. */
    void reportCause(String cause) {
        if (sends instanceof SiwSendQueue siw && siw.isAwaitingDelivery()) {
            // That is siw's fault with a read of no bytes. The peer has all requests, and rdma_cm reports the end.
            return;
        }
        generation.cause.compareAndSet(null, cause);
        reportError();
    }

    /** Returns a clause to end the cause of an error with, which is empty unless the link is known to be down. */
    String linkRemark() {
        return port.isLinkDown() ? "; the link of " + port + " is down" : "";
    }

    /** An iWARP QP enters the error state at any end of its connection, and rdma_cm reports that end. */
    private void reportErrorState() {
        if (!device.isIwarp()) {
            reportError();
        }
    }

    /** Tells whether an iWARP driver has refused a post because the connection is ending. */
    private boolean hasLostConnection(int errno) {
        return errno == RdmacmAbi.ENOTCONN || isInError();
    }

    /**
     * Reports a QP error from any thread. The event loop polls both completion queues before it confirms the error,
     * because a failed work request in either of them gives the better reason.
     */
    private void reportError() {
        Generation current = generation;
        if (!stopped && current.claimErrorReport()) {
            device.eventLoop().execute(() -> {
                if (!stopped) {
                    sends.lockAndProgress();
                    receives.lockAndProgress();
                    current.confirmError();
                }
            });
        }
    }

    private boolean holdsQueueLock() {
        return sends.holdsLock() || receives.holdsLock();
    }

    private void start() {
        sends.attach();
        receives.attach();
        // A UD QP is never connected, but only polling notices the low watermark of its SRQ.
        if (spec.type() == ServiceType.DATAGRAM && receives.srq != null) {
            device.pollTimer().addUser(this);
        }
    }

    /** Makes one transition of a connect, which a stop may overtake at any time. */
    private void connectStep(Transition transition, FabricAddress peer) {
        if (!stopped) {
            int result = verbs.ibv_modify_qp(qp, transition.attributes().array(), transition.mask());
            int errno = result < 0 ? Errno.last() : result;
            if (!stopped) {
                if (result == 0) {
                    return;
                }
                throw device.failures()
                        .noPath(errno, peer)
                        .orElseGet(() -> Errno.failure(errno, "connect a queue pair of " + port + " to " + peer));
            }
            // Not every driver checks the old state and sets the new one in one step.
            enterErrorState();
        }
        throw new DatException(ReturnType.INVALID_STATE, "the queue pair was stopped before it was connected");
    }

    private void destroy() {
        device.deferredFrees()
                .after(releasedByKernel, () -> device.warnIfNotFreed(verbs.ibv_destroy_qp(qp), "a queue pair"));
    }

    private int enterErrorState() {
        return verbs.ibv_modify_qp(qp, attributesFor(VerbsAbi.IBV_QPS_ERR).array(), VerbsAbi.IBV_QP_STATE);
    }

    private void endFlush(boolean drained, int transitionResult) {
        sends.detach();
        receives.detach();
        generation.end();
        if (transitionResult != 0 && !device.isDead()) {
            device.log()
                    .warn(Errno.failure(Math.abs(transitionResult), "stop queue pair " + number + " of " + port)
                            .getMessage());
        } else if (!drained) {
            device.log().warn(port + " did not flush queue pair " + number);
        }
    }

    /** Acts on the device's events that came while this QP, which has no posts yet, could not be told of them. */
    private void catchUp() {
        device.requireAlive("set up a queue pair");
        while (spec.type() == ServiceType.DATAGRAM && pkeyIndex != port.pkeyIndex()) {
            reinitialize();
        }
    }

    private void reinitialize() {
        modify(attributesFor(VerbsAbi.IBV_QPS_RESET), VerbsAbi.IBV_QP_STATE, "reset a queue pair on " + port);
        initialize();
    }

    private void initialize() {
        pkeyIndex = port.pkeyIndex();
        String action = "set up a queue pair on " + port;
        ByteBuffer attributes = attributesFor(VerbsAbi.IBV_QPS_INIT)
                .putShort(VerbsAbi.QpAttr.PKEY_INDEX, (short) pkeyIndex)
                .put(VerbsAbi.QpAttr.PORT_NUM, (byte) port.number());
        int mask = VerbsAbi.IBV_QP_STATE | (device.isIwarp() ? 0 : VerbsAbi.IBV_QP_PKEY_INDEX | VerbsAbi.IBV_QP_PORT);
        if (spec.type() == ServiceType.RELIABLE) {
            modify(
                    attributes.putInt(VerbsAbi.QpAttr.QP_ACCESS_FLAGS, device.remoteAccessFlags()),
                    mask | VerbsAbi.IBV_QP_ACCESS_FLAGS,
                    action);
            return;
        }
        modify(attributes.putInt(VerbsAbi.QpAttr.QKEY, spec.qKey()), mask | VerbsAbi.IBV_QP_QKEY, action);
        modify(attributesFor(VerbsAbi.IBV_QPS_RTR), VerbsAbi.IBV_QP_STATE, action);
        modify(
                attributesFor(VerbsAbi.IBV_QPS_RTS).putInt(VerbsAbi.QpAttr.SQ_PSN, DaplQpAttributes.FIRST_PSN),
                VerbsAbi.IBV_QP_STATE | VerbsAbi.IBV_QP_SQ_PSN,
                action);
    }

    private boolean isInError() {
        ByteBuffer attributes = VerbsLibrary.struct(VerbsAbi.QpAttr.SIZE);
        return verbs.ibv_query_qp(qp, attributes.array(), VerbsAbi.IBV_QP_STATE, new byte[VerbsAbi.QpInitAttr.SIZE])
                        == 0
                && attributes.getInt(VerbsAbi.QpAttr.QP_STATE) == VerbsAbi.IBV_QPS_ERR;
    }

    private void modify(ByteBuffer attributes, int mask, String action) {
        VerbsLibrary.check(verbs.ibv_modify_qp(qp, attributes.array(), mask), action);
    }

    private static ByteBuffer attributesFor(int state) {
        return VerbsLibrary.struct(VerbsAbi.QpAttr.SIZE).putInt(VerbsAbi.QpAttr.QP_STATE, state);
    }

    /** The ways into the hot code. See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class Entries extends NotInlined {
        static void submit(VerbsSendQueue queue) {
            queue.submit();
        }

        static void submit(VerbsReceiveQueue queue) {
            queue.submit();
        }

        static boolean trySend(VerbsSendQueue queue, VerbsRegion memory, long address, int length, boolean suppressed) {
            return queue.trySend(memory, address, length, suppressed);
        }
    }
}
