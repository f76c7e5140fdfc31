package org.jdapl.internal.openib.queue;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.openib.VerbsDevice;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_qp}, RC or UD. */
public final class VerbsQueuePair implements QueuePair {
    /** A device flushes within microseconds, unless it has failed. */
    private static final long DRAIN_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long DRAIN_NAP_NANOS = 20_000;

    /** How long to wait for word that it takes no more shared receives, which older Soft-RoCE never gives. */
    private static final long LAST_RECEIVE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final String FOUND_IN_ERROR =
            "the device put the queue pair in the error state, as it does when the peer uses a wrong key";

    final ContextOps functions;
    final long qp;

    private final VerbsDevice device;
    private final QueuePairSpec spec;
    private final Listener listener;
    private final VerbsSendQueue sends;
    private final VerbsReceiveQueue receives;
    private final int number;
    private final Rollback resources = new Rollback();
    private volatile Generation run = new Generation();
    private @Nullable QpAttributes transitions;
    private boolean connected;
    private volatile boolean wasInError;
    private volatile boolean stopped;
    private volatile boolean lastReceiveReached;
    private boolean patrolled;

    /** From a start to its stop. A suspicion that the poller comes to late must not break the next run. */
    private static final class Generation {
        final AtomicBoolean suspected = new AtomicBoolean();
        boolean settled;
    }

    public VerbsQueuePair(VerbsDevice device, long pd, QueuePairSpec spec) {
        this.device = device;
        functions = device.functions;
        this.spec = spec;
        listener = spec.listener();
        try (Rollback rollback = new Rollback()) {
            rollback.add(resources::close);
            sends = new VerbsSendQueue(this, spec, device.softRoce);
            resources.add(() -> sends.queue.release(sends.seat));
            receives = new VerbsReceiveQueue(this, spec, device.port.roce);
            resources.add(() -> receives.queue.release(receives.seat));
            qp = create(pd);
            resources.add(() -> device.freed(device.verbs.ibv_destroy_qp(qp), "a queue pair"));
            number = RawMemory.getInt(qp + VerbsAbi.Qp.QP_NUM);
            initialize();
            start();
            device.pairs.put(qp, this);
            resources.add(() -> device.pairs.remove(qp));
            rollback.commit();
        }
    }

    @Override
    public int number() {
        return number;
    }

    /** Has {@link #connect} take its attributes from elsewhere, and ignore its terms. */
    public void connectWith(QpAttributes source) {
        transitions = source;
    }

    @Override
    public void connect(ConnectParams terms) {
        QpAttributes source = transitions != null ? transitions : new DaplQpAttributes(device, terms);
        for (int state : new int[] {VerbsAbi.IBV_QPS_INIT, VerbsAbi.IBV_QPS_RTR, VerbsAbi.IBV_QPS_RTS}) {
            ByteBuffer attributes = attributesFor(state);
            int mask = source.fill(state, attributes);
            if (mask != 0) {
                modify(attributes, mask, "connect a queue pair of " + device.port + " to " + terms.peer());
            }
        }
        connected = true;
        setPatrolled(true);
    }

    @Override
    public void submitRequests() {
        sends.submit();
    }

    @Override
    public void submitReceives() {
        receives.submit();
    }

    @Override
    public void reportAllRequests() {
        sends.reportAll();
    }

    @Override
    public void stop() {
        if (stopped) {
            return;
        }
        wasInError = connected && isInError();
        stopped = true;
        // First, so that no post follows the flush unseen.
        receives.queue.lock().run(receives::stop);
        int result = device.verbs.ibv_modify_qp(
                qp, attributesFor(VerbsAbi.IBV_QPS_ERR).array(), VerbsAbi.IBV_QP_STATE);
        sends.queue.lock().run(sends::stop);
        awaitFlush(result == 0);
        sends.queue.unseat(sends);
        receives.queue.unseat(receives);
        setPatrolled(false);
        synchronized (this) {
            if (wasInError) {
                judge(run, FOUND_IN_ERROR);
            }
            run.settled = true;
        }
    }

    @Override
    public void restart() {
        modify(attributesFor(VerbsAbi.IBV_QPS_RESET), VerbsAbi.IBV_QP_STATE, "reset a queue pair on " + device.port);
        initialize();
        run = new Generation();
        stopped = false;
        lastReceiveReached = false;
        start();
    }

    @Override
    public void close() {
        resources.close();
        sends.dropKeptMemory();
        receives.dropKeptMemory();
    }

    /** Tells whether a flush is our own doing. */
    boolean wasStoppedWhileSound() {
        return stopped && !wasInError;
    }

    /** Hears that it is in the error state, and has completed its last shared receive. */
    public void lastReceiveReached() {
        lastReceiveReached = true;
        // With no receives of its own to flush, nothing else may show the error. But no peer can break a datagram
        // queue pair unseen, and one that was stopped may hear this only after its restart.
        if (spec.type() == ServiceType.RELIABLE) {
            suspect(FOUND_IN_ERROR);
        }
    }

    /** With a queue lock: hears that the device has begun to flush. */
    void flushing() {
        suspect(FOUND_IN_ERROR);
    }

    /** With a queue lock: hears that the device would not take a post. */
    void refused(int errno) {
        suspect(VerbsLibrary.failure(Math.abs(errno), "post to " + device.port).getMessage());
    }

    /** Reports a failure, unless it turns out that an operation's completion, in either queue, tells of it. */
    public void suspect(String reason) {
        Generation current = run;
        if (!stopped && !current.suspected.getAndSet(true)) {
            device.poller.execute(() -> {
                if (!stopped) {
                    sends.queue.catchUp();
                    receives.queue.catchUp();
                    judge(current, reason);
                }
            });
        }
    }

    private void start() {
        sends.queue.seat(sends);
        receives.queue.seat(receives);
        // A low watermark is noticed by polling.
        setPatrolled(spec.type() == ServiceType.DATAGRAM && receives.shared != null);
    }

    private void setPatrolled(boolean now) {
        if (now && !patrolled) {
            device.patrol.pairJoined();
        } else if (patrolled && !now) {
            device.patrol.pairLeft();
        }
        patrolled = now;
    }

    /** One at a time, so that the owner has heard of a failure by the time that a stop returns. */
    private synchronized void judge(Generation suspect, String reason) {
        if (!suspect.settled && !sends.work.hasFailed() && !receives.work.hasFailed()) {
            suspect.settled = true;
            listener.broken(reason);
        }
    }

    /**
     * Waits until the device is done with all that it was given, or has had its time.
     *
     * @param flushing whether the device has taken the change to the error state
     */
    private void awaitFlush(boolean flushing) {
        long start = System.nanoTime();
        while (receives.shared != null
                && connected
                && !lastReceiveReached
                && System.nanoTime() - start < LAST_RECEIVE_NANOS) {
            LockSupport.parkNanos(DRAIN_NAP_NANOS);
        }
        while (!(isDrained(sends) && isDrained(receives))) {
            if (!flushing || System.nanoTime() - start > DRAIN_NANOS) {
                device.log.warn(device.port + " did not flush queue pair " + number);
                break;
            }
            LockSupport.parkNanos(DRAIN_NAP_NANOS);
        }
    }

    private static boolean isDrained(VerbsWorkQueue side) {
        side.queue.lock().lock();
        try {
            side.queue.progress();
            return side.isDrained();
        } finally {
            side.queue.lock().unlock();
        }
    }

    private long create(long pd) {
        int inline = device.settings.maxInline();
        long created = tryCreate(pd, inline);
        if (created == 0 && inline > 0) {
            // Not every device can inline that much, least of all in a deep queue.
            inline = 0;
            created = tryCreate(pd, inline);
        }
        if (created == 0) {
            throw VerbsLibrary.failure(
                    Errno.last(),
                    "create a queue pair for " + spec.requests().depth() + " requests and "
                            + spec.receives().depth() + " receives on " + device.port);
        }
        sends.setMaxInline(inline);
        return created;
    }

    private long tryCreate(long pd, int inline) {
        ByteBuffer attributes = VerbsLibrary.struct(VerbsAbi.QpInitAttr.SIZE)
                .putLong(VerbsAbi.QpInitAttr.SEND_CQ, sends.seat.queue().cq)
                .putLong(VerbsAbi.QpInitAttr.RECV_CQ, receives.seat.queue().cq)
                .putInt(VerbsAbi.QpInitAttr.MAX_SEND_WR, sends.seat.entries())
                .putLong(VerbsAbi.QpInitAttr.SRQ, receives.shared == null ? 0 : receives.shared.srq)
                .putInt(VerbsAbi.QpInitAttr.MAX_RECV_WR, receives.shared == null ? receives.seat.entries() : 0)
                .putInt(VerbsAbi.QpInitAttr.MAX_SEND_SGE, spec.requests().maxSegments())
                .putInt(
                        VerbsAbi.QpInitAttr.MAX_RECV_SGE,
                        receives.shared == null ? spec.receives().maxSegments() : 0)
                .putInt(VerbsAbi.QpInitAttr.MAX_INLINE_DATA, inline)
                .putInt(
                        VerbsAbi.QpInitAttr.QP_TYPE,
                        spec.type() == ServiceType.RELIABLE ? VerbsAbi.IBV_QPT_RC : VerbsAbi.IBV_QPT_UD);
        return device.verbs.ibv_create_qp(pd, attributes.array());
    }

    private void initialize() {
        String action = "set up a queue pair on " + device.port;
        ByteBuffer attributes = attributesFor(VerbsAbi.IBV_QPS_INIT)
                .putShort(VerbsAbi.QpAttr.PKEY_INDEX, (short) device.port.partitionIndex)
                .put(VerbsAbi.QpAttr.PORT_NUM, (byte) device.port.number);
        int mask = VerbsAbi.IBV_QP_STATE | VerbsAbi.IBV_QP_PKEY_INDEX | VerbsAbi.IBV_QP_PORT;
        if (spec.type() == ServiceType.RELIABLE) {
            int access = VerbsAbi.IBV_ACCESS_LOCAL_WRITE
                    | VerbsAbi.IBV_ACCESS_REMOTE_WRITE
                    | VerbsAbi.IBV_ACCESS_REMOTE_READ
                    | VerbsAbi.IBV_ACCESS_REMOTE_ATOMIC;
            modify(
                    attributes.putInt(VerbsAbi.QpAttr.QP_ACCESS_FLAGS, access),
                    mask | VerbsAbi.IBV_QP_ACCESS_FLAGS,
                    action);
            return;
        }
        modify(attributes.putInt(VerbsAbi.QpAttr.QKEY, spec.qKey()), mask | VerbsAbi.IBV_QP_QKEY, action);
        modify(attributesFor(VerbsAbi.IBV_QPS_RTR), VerbsAbi.IBV_QP_STATE, action);
        modify(
                attributesFor(VerbsAbi.IBV_QPS_RTS).putInt(VerbsAbi.QpAttr.SQ_PSN, DaplQpAttributes.FIRST_PACKET),
                VerbsAbi.IBV_QP_STATE | VerbsAbi.IBV_QP_SQ_PSN,
                action);
    }

    private boolean isInError() {
        ByteBuffer attributes = VerbsLibrary.struct(VerbsAbi.QpAttr.SIZE);
        return device.verbs.ibv_query_qp(
                                qp, attributes.array(), VerbsAbi.IBV_QP_STATE, new byte[VerbsAbi.QpInitAttr.SIZE])
                        == 0
                && attributes.getInt(VerbsAbi.QpAttr.QP_STATE) == VerbsAbi.IBV_QPS_ERR;
    }

    private void modify(ByteBuffer attributes, int mask, String action) {
        VerbsLibrary.check(device.verbs.ibv_modify_qp(qp, attributes.array(), mask), action);
    }

    private static ByteBuffer attributesFor(int state) {
        return VerbsLibrary.struct(VerbsAbi.QpAttr.SIZE).putInt(VerbsAbi.QpAttr.QP_STATE, state);
    }
}
