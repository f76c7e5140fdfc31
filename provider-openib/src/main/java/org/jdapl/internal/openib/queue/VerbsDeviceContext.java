package org.jdapl.internal.openib.queue;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.concurrent.Membarrier;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.openib.card.Vendor;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.ffi.RdmacmAbi;
import org.jdapl.internal.openib.ffi.VerbsAbi;
import org.jdapl.internal.openib.ffi.VerbsLibrary;
import org.jdapl.internal.openib.port.DeferredFrees;
import org.jdapl.internal.openib.port.PathResolver;
import org.jdapl.internal.openib.port.Pinning;
import org.jdapl.internal.openib.port.RdmaCgroup;
import org.jdapl.internal.openib.port.VerbsContext;
import org.jdapl.internal.openib.port.VerbsFailures;
import org.jdapl.internal.openib.port.VerbsPort;
import org.jdapl.internal.openib.port.VerbsSettings;
import org.jspecify.annotations.Nullable;

/** What the objects of one verbs device share: the open port, the event loop, and the way to report failures. */
public final class VerbsDeviceContext {
    private final VerbsContext context;
    private final ContextOps ops;
    private final EpollLoop eventLoop;
    private final PathResolver resolver;
    private final VerbsFailures failures;
    private final DeviceContext adapter;
    private final QueueRegistry queues = new QueueRegistry();
    private final CqPollTimer pollTimer;

    /** Starts anywhere, so that the first queues of all processes do not interrupt one CPU. */
    private final AtomicInteger nextVector =
            new AtomicInteger(ThreadLocalRandom.current().nextInt());

    private final AtomicReference<@Nullable String> death = new AtomicReference<>();
    private final AtomicBoolean gracePeriodRefused = new AtomicBoolean();

    /**
     * Creates the context. The caller still owns the verbs context, the event loop and the resolver, and closes them.
     */
    public VerbsDeviceContext(VerbsContext context, EpollLoop eventLoop, PathResolver resolver, DeviceContext adapter) {
        this.resolver = resolver;
        failures = new VerbsFailures(
                context.port().toString(),
                context.isSoftRoce(),
                Pinning.SELF,
                RdmaCgroup.of(context.attributes().name()));
        this.context = context;
        this.eventLoop = eventLoop;
        this.adapter = adapter;
        ops = new ContextOps(
                context.ibvContext(),
                context.vendor().bypassesKernel() && context.settings().criticalCalls());
        pollTimer = new CqPollTimer(eventLoop, queues::completionQueues);
    }

    /** Returns the address of the {@code ibv_context}. */
    public long ibvContext() {
        return context.ibvContext();
    }

    public ContextOps ops() {
        return ops;
    }

    public VerbsPort port() {
        return context.port();
    }

    public VerbsSettings settings() {
        return context.settings();
    }

    public DeviceAttributes attributes() {
        return context.attributes();
    }

    public EpollLoop eventLoop() {
        return eventLoop;
    }

    public PathResolver resolver() {
        return resolver;
    }

    public VerbsFailures failures() {
        return failures;
    }

    public Log log() {
        return adapter.log();
    }

    /** Tells whether the current thread holds the control lock. This is for {@code assert} statements. */
    public boolean holdsControlLock() {
        return adapter.holdsControlLock();
    }

    /** Returns the {@code qp_access_flags} that the device can grant. */
    public int remoteAccessFlags() {
        return VerbsAbi.IBV_ACCESS_LOCAL_WRITE
                | VerbsAbi.IBV_ACCESS_REMOTE_WRITE
                | VerbsAbi.IBV_ACCESS_REMOTE_READ
                | (attributes().capabilities().contains(Capability.ATOMICS) ? VerbsAbi.IBV_ACCESS_REMOTE_ATOMIC : 0);
    }

    /** Logs a failure to free an object. Nothing is thrown, because the remaining objects must still be freed. */
    public void warnIfNotFreed(int result, String object) {
        if (VerbsLibrary.isDeviceRemoved(result) && isDead()) {
            // The kernel has freed every object of the device.
            return;
        }
        if (result != 0) {
            log().warn(Errno.failure(result, "free " + object + " on " + port()).getMessage());
        }
    }

    /** Waits for the peers' writes that are being copied into a protection domain's deregistered regions. */
    void awaitPeersWrites(long pd) {
        if (!vendor().writesAfterDeregistration()
                || queues.queuePairs().stream().noneMatch(queuePair -> queuePair.pd == pd)) {
            return;
        }
        // The copy cannot be preempted, so a grace period outlasts it.
        if (!Membarrier.awaitKernelGracePeriod() && !gracePeriodRefused.getAndSet(true)) {
            String warning = "a peer's write on " + port() + " may land in a buffer just after its region has closed,"
                    + " because the kernel refuses membarrier's global command, as under nohz_full or a seccomp filter;"
                    + " close the endpoints first";
            log().warn(warning);
        }
    }

    /** Frees an object that QPs use, and waits in the background for any QP that the kernel still holds. */
    public void freeAfterQueuePairs(IntSupplier free, String object) {
        int result = free.getAsInt();
        if (result == RdmacmAbi.EBUSY && isIwarp()) {
            deferredFrees().afterAll(() -> warnIfNotFreed(free.getAsInt(), object));
        } else {
            warnIfNotFreed(result, object);
        }
    }

    /** Handles the asynchronous events that the device has raised so far. Only the event loop may call this. */
    public void takeAsyncEvents() {
        new AsyncEventHandler(this).takeEvents();
    }

    /** Tells the adapter of a failure that belongs to no QP. */
    public void reportFailure(EventType type, String reason) {
        adapter.listener().failed(type, port() + ": " + reason);
    }

    /**
     * Handles a fault of the firmware, or a removal. A dead card takes posts and completes none, not even as flushed, so
     * each QP is told. Only a new context can use the card once it has recovered.
     */
    void die(String cause) {
        String reason = cause + "; close the adapter, and open it again once the device is back";
        if (death.compareAndSet(null, reason)) {
            reportFailure(EventType.ADAPTER_CATASTROPHIC, reason);
            queues.queuePairs().forEach(queuePair -> queuePair.reportCause(port() + ": " + reason));
        }
    }

    boolean isDead() {
        return death.get() != null;
    }

    /** Throws if the device is dead. The action completes "cannot ...". */
    public void requireAlive(String action) {
        String reason = death.get();
        if (reason != null) {
            throw new DatException(ReturnType.INVALID_STATE, "cannot " + action + " on " + port() + ": " + reason);
        }
    }

    /** Returns the completion vector for a new CQ. Each vector interrupts a CPU of its own. */
    int nextCompletionVector() {
        return Math.floorMod(nextVector.getAndIncrement(), context.completionVectors());
    }

    boolean inlinesSeveralSegments() {
        return context.vendor().inlinesSeveralSegments();
    }

    int maxCqEntries() {
        return context.maxCqEntries();
    }

    int ackTimer() {
        return context.ackTimer();
    }

    public boolean isSoftRoce() {
        return context.isSoftRoce();
    }

    public boolean isIwarp() {
        return attributes().iwarp();
    }

    public Vendor vendor() {
        return context.vendor();
    }

    DeferredFrees deferredFrees() {
        return context.deferredFrees();
    }

    QueueRegistry queues() {
        return queues;
    }

    CqPollTimer pollTimer() {
        return pollTimer;
    }
}
