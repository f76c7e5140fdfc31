package org.jdapl.internal.proxy.client.memory;

import java.util.Objects;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.RegionFile;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.Requests.Free;
import org.jspecify.annotations.Nullable;

/** A region that the proxy has registered: either the application's memory itself, or a bounce buffer for it. */
public final class ProxyRegion implements Registration.ProxyRegistration {
    private final ProxyRpc rpc;
    private final Runnable pollAllCqs;
    private final Log log;
    private final int id;
    private final @Nullable RegionFile bounceBuffer;
    private final long bounceAddress;
    private final long inboundOffset;
    private volatile boolean closed;

    ProxyRegion(
            ProxyRpc rpc, Runnable pollAllCqs, Log log, int id, @Nullable RegionFile bounceBuffer, long inboundOffset) {
        this.rpc = rpc;
        this.pollAllCqs = pollAllCqs;
        this.log = log;
        this.id = id;
        this.bounceBuffer = bounceBuffer;
        this.inboundOffset = inboundOffset;
        bounceAddress = bounceBuffer == null ? 0 : bounceBuffer.data();
    }

    public static ProxyRegion of(Registration registration) {
        return (ProxyRegion) Objects.requireNonNull(registration.proxyRegistration());
    }

    public int id() {
        return id;
    }

    @Override
    public boolean usesBounceBuffer() {
        return bounceBuffer != null;
    }

    long bounceAddress() {
        return bounceAddress;
    }

    /**
     * Returns where the bounce buffer's half for arriving bytes starts. That half is separate so that a send cannot
     * overwrite a message that has yet to be copied out.
     */
    long inboundOffset() {
        return inboundOffset;
    }

    /** If this returns false, the memory and its bounce buffer stay mapped until the caller releases its queue lock. */
    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        attempt("free a region in the proxy", () -> rpc.callQuietly(new Free(id)));
        RegionFile buffer = bounceBuffer;
        if (buffer != null) {
            attempt("copy out what has arrived in a region's bounce buffer", pollAllCqs);
            closed = true;
            attempt("free a region's bounce buffer", () -> {
                // Polling takes each queue lock once, which works like an RCU grace period.
                pollAllCqs.run();
                buffer.mapping().unmap();
            });
        }
    }

    /** Runs one step of closing. Its failure must not stop the later steps. */
    private void attempt(String step, Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            log.warn("could not " + step + ": " + Reasons.describe(e));
        }
    }
}
