package org.jdapl.internal.proxy.server.resource;

import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.device.work.DeviceWindow;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jspecify.annotations.Nullable;

/**
 * A client's window. A device needs it closed before the region or the pair that it may be bound to; where the client does
 * not see to that, the proxy does. Its binding is guarded by the queue lock.
 */
final class ClientWindow extends ClientResource implements WorkRequest.ResourceRef {
    final ClientProtectionDomain zone;
    final DeviceWindow window;

    /** The region of each unfinished bind and unbind, in their order. */
    private final ArrayDeque<ClientRegion> changing = new ArrayDeque<>();

    private @Nullable ClientRegion region;
    private @Nullable ClientQueuePair pair;
    private int key;
    private boolean bound;

    ClientWindow(int id, ClientProtectionDomain zone) {
        super(Kind.WINDOW, id);
        this.zone = zone;
        zone.adapter.require(Capability.MEMORY_WINDOWS);
        window = RequestChecks.inProxy(zone.domain::createWindow);
        zone.windows.put(DeviceWindow.indexOf(window.key()), this);
        zone.members.add(this);
    }

    Created describe() {
        return new Created(id, window.key(), 0);
    }

    /** With the queue lock: takes note of a bind to a region or, with none, of an unbind. */
    void change(WorkRequest request, ClientQueuePair through, @Nullable ClientRegion target) {
        ClientRegion subject = target == null ? region : target;
        if (subject == null
                || DeviceWindow.indexOf(request.remoteKey()) != DeviceWindow.indexOf(window.key())
                || (pair != through && isInUse())) {
            throw RequestChecks.forbidden("a bind or an unbind that does not fit its window");
        }
        changing.add(subject);
        request.setResourceRef(this);
        region = subject;
        pair = through;
        key = request.remoteKey();
        bound = target != null;
    }

    /** After a failure no one knows what it is bound to, so it stays in use. */
    @Override
    public void release(boolean succeeded) {
        if (succeeded) {
            changing.remove();
        }
    }

    /** With the queue lock: hears that a peer's message has unbound a key. */
    void invalidated(int revokedKey) {
        bound &= revokedKey != key;
    }

    void closeIfOn(ClientRegion closing) {
        closeIf(() -> (bound && region == closing) || changing.contains(closing));
    }

    void closeIfThrough(ClientQueuePair closing) {
        closeIf(() -> pair == closing && isInUse());
    }

    @Override
    void release() {
        zone.windows.remove(DeviceWindow.indexOf(window.key()));
        zone.members.remove(this);
        window.close();
    }

    private boolean isInUse() {
        return bound || !changing.isEmpty();
    }

    private void closeIf(BooleanSupplier needed) {
        AtomicBoolean closing = new AtomicBoolean();
        zone.adapter.lock.run(() -> closing.set(needed.getAsBoolean()));
        if (closing.get()) {
            zone.adapter.ledger.free(this);
        }
    }
}
