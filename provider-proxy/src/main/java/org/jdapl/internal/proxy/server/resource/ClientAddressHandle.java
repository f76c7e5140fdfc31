package org.jdapl.internal.proxy.server.resource;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Notices.RouteFailed;
import org.jdapl.internal.proxy.wire.Notices.RouteSought;

/** A client's address handle, which may still be being resolved. */
final class ClientAddressHandle extends ClientResource implements WorkRequest.ResourceRef {
    final ClientProtectionDomain pd;

    private final ClientContext context;
    private final QueueLock lock;
    private final CompletableFuture<DeviceAddressHandle> resolution;
    private final CompletableFuture<Void> unused = new CompletableFuture<>();
    private int unfinishedSends;
    private boolean closed;

    @SuppressWarnings("FutureReturnValueIgnored") // The client is told of either outcome.
    ClientAddressHandle(ClientContext context, int id, ClientProtectionDomain pd, QueuePairAddress peer) {
        super(Kind.ADDRESS_HANDLE, id);
        this.context = context;
        this.pd = pd;
        lock = context.lock();
        context.require(Capability.DATAGRAMS);
        RequestChecks.requireValid(peer);
        resolution = RequestChecks.inProxy(() -> pd.devicePd().resolveAddressHandle(peer.port(), peer.number()));
        pd.addAddressHandle(this);
        resolution.whenComplete((handle, error) ->
                context.outbound().send(error == null ? new RouteSought(id, "") : noticeOf(Futures.failureIn(error))));
    }

    /** Makes this the destination of a datagram, and keeps it in use until that datagram has completed. */
    void attachTo(WorkRequest datagram) {
        assert lock.isHeldByCurrentThread();
        if (closed || !resolution.isDone() || resolution.isCompletedExceptionally()) {
            throw RequestChecks.invalidPost("a datagram for an address handle that is closed or unresolved");
        }
        datagram.setAddressHandle(Objects.requireNonNull(resolution.getNow(null)));
        datagram.setResourceRef(this);
        unfinishedSends++;
    }

    @Override
    public void release(boolean succeeded) {
        assert lock.isHeldByCurrentThread();
        if (--unfinishedSends == 0 && closed) {
            unused.complete(null);
        }
    }

    @Override
    void requireUnused() {
        lock.run(() -> {
            if (unfinishedSends > 0) {
                throw RequestChecks.invalid("the address handle is in use");
            }
            closed = true;
        });
    }

    /** At the end of a session, a QP that is still stopping may have sends that need the device's handle. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A resolution that fails leaves nothing to close.
    CompletableFuture<Void> release() {
        assert context.holdsControlLock();
        pd.removeAddressHandle(this);
        lock.run(() -> {
            closed = true;
            if (unfinishedSends == 0) {
                unused.complete(null);
            }
        });
        return unused.thenRunAsync(
                () -> resolution.thenAccept(DeviceAddressHandle::close), context.scheduler()::execute);
    }

    private Record noticeOf(DatException failure) {
        return context.outbound().isExtended()
                ? new RouteFailed(id, failure.type(), failure.getMessage())
                : new RouteSought(id, failure.getMessage());
    }
}
