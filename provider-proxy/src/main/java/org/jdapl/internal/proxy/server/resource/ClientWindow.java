package org.jdapl.internal.proxy.server.resource;

import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jspecify.annotations.Nullable;

/**
 * A client's memory window. A device needs a window closed before the region or the QP to which it may be bound. The
 * proxy tracks the binding so that it can enforce this order for a client that does not keep it.
 */
final class ClientWindow extends ClientResource implements WorkRequest.ResourceRef {
    final ClientProtectionDomain pd;
    final DeviceWindow deviceWindow;

    private final ClientContext context;
    private final QueueLock lock;

    /** The region of each unfinished bind and unbind, oldest first. */
    private final ArrayDeque<ClientRegion> unfinished = new ArrayDeque<>();

    // The next four describe the latest bind or unbind.
    private @Nullable ClientRegion region;
    private int qp;
    private int key;
    private boolean bound;

    ClientWindow(ClientContext context, int id, ClientProtectionDomain pd) {
        super(Kind.WINDOW, id);
        this.context = context;
        this.pd = pd;
        lock = context.lock();
        context.require(Capability.MEMORY_WINDOWS);
        deviceWindow = RequestChecks.inProxy(pd.devicePd()::createWindow);
        pd.addWindow(deviceWindow.key(), this);
    }

    @Override
    Envelope describe() {
        return new Envelope(new Created(id, deviceWindow.key(), 0), null);
    }

    /**
     * Records a bind to a region or, if the target is null, an unbind, which was posted to the QP with the given id.
     */
    void recordPost(WorkRequest request, int postedTo, @Nullable ClientRegion target) {
        assert lock.isHeldByCurrentThread();
        ClientRegion affected = target == null ? region : target;
        if (affected == null
                || DeviceWindow.indexOf(request.remoteKey()) != DeviceWindow.indexOf(deviceWindow.key())
                || (qp != postedTo && isInUse())) {
            throw RequestChecks.invalidPost(
                    "a bind or an unbind that does not match the key or the state of its window");
        }
        unfinished.add(affected);
        request.setResourceRef(this);
        region = affected;
        qp = postedTo;
        key = request.remoteKey();
        bound = target != null;
    }

    /** After a failure the binding is unknown, so the window stays in use. */
    @Override
    public void release(boolean succeeded) {
        assert lock.isHeldByCurrentThread();
        if (succeeded) {
            unfinished.remove();
        }
    }

    void keyInvalidated(int revokedKey) {
        assert lock.isHeldByCurrentThread();
        bound &= revokedKey != key;
    }

    boolean isBound() {
        assert lock.isHeldByCurrentThread();
        return bound;
    }

    boolean isBoundTo(ClientRegion closing) {
        assert lock.isHeldByCurrentThread();
        return (bound && region == closing) || unfinished.contains(closing);
    }

    boolean isBoundThrough(int closingQp) {
        return qp == closingQp && isInUse();
    }

    @Override
    CompletableFuture<Void> release() {
        assert context.holdsControlLock();
        deviceWindow.close();
        return deviceWindow.closed();
    }

    @Override
    void free() {
        pd.removeWindow(deviceWindow.key(), this);
    }

    private boolean isInUse() {
        assert lock.isHeldByCurrentThread();
        return bound || !unfinished.isEmpty();
    }
}
