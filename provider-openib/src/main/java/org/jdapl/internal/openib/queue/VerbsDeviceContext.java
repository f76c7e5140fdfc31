package org.jdapl.internal.openib.queue;

import org.jdapl.dat.EventType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.openib.ffi.ContextOps;
import org.jdapl.internal.openib.port.PathResolver;
import org.jdapl.internal.openib.port.Pinning;
import org.jdapl.internal.openib.port.RdmaCgroup;
import org.jdapl.internal.openib.port.VerbsContext;
import org.jdapl.internal.openib.port.VerbsFailures;
import org.jdapl.internal.openib.port.VerbsPort;
import org.jdapl.internal.openib.port.VerbsSettings;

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
                context.bypassesKernel() && context.settings().criticalCalls());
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

    /** Logs a failure to free an object. Nothing is thrown, because the remaining objects must still be freed. */
    public void warnIfNotFreed(int result, String object) {
        if (result != 0) {
            log().warn(Errno.failure(result, "free " + object + " on " + port()).getMessage());
        }
    }

    /** Tells the adapter of a failure that belongs to no QP. */
    void reportFailure(EventType type, String reason) {
        adapter.listener().failed(type, port() + ": " + reason);
    }

    int maxCqEntries() {
        return context.maxCqEntries();
    }

    int ackDelay() {
        return context.ackDelay();
    }

    boolean isSoftRoce() {
        return context.isSoftRoce();
    }

    QueueRegistry queues() {
        return queues;
    }

    CqPollTimer pollTimer() {
        return pollTimer;
    }
}
