package org.jdapl.internal.proxy.server.resource;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Notices.RouteSought;

/** A client's way to a datagram endpoint. */
final class ClientAddressHandle extends ClientResource implements WorkRequest.ResourceRef {

    final ClientProtectionDomain zone;

    private final CompletableFuture<DeviceAddressHandle> search;

    // Guarded by the queue lock
    private int sends;
    private boolean closed;

    @SuppressWarnings("FutureReturnValueIgnored") // The client hears of either outcome.
    ClientAddressHandle(int id, ClientProtectionDomain zone, QueuePairAddress peer) {
        super(Kind.ROUTE, id);
        this.zone = zone;
        zone.adapter.require(Capability.DATAGRAMS);
        RequestChecks.requireValid(peer);
        search = zone.domain.resolveAddressHandle(peer.port(), peer.number());
        zone.members.add(this);
        search.whenComplete(
                (route, error) -> zone.adapter.line.send(new RouteSought(id, error == null ? "" : describe(error))));
    }

    /** With the queue lock: makes this the target of a datagram, until that has finished. */
    void lead(WorkRequest datagram) {
        if (closed || !search.isDone() || search.isCompletedExceptionally()) {
            throw RequestChecks.forbidden("a datagram for a route that is closed or has not been found");
        }
        datagram.setAddressHandle(search.join());
        datagram.setResourceRef(this);
        sends++;
    }

    @Override
    public void release(boolean succeeded) {
        sends--;
    }

    @Override
    void requireUnused() {

        zone.adapter.lock.run(() -> {
            if (sends > 0) {
                throw RequestChecks.invalid("the route is in use");
            }
            closed = true;
        });
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A route that was never found needs no closing.
    void release() {
        zone.members.remove(this);

        search.thenAccept(DeviceAddressHandle::close);
    }

    private static String describe(Throwable error) {
        Throwable cause =
                error instanceof CompletionException ? Objects.requireNonNullElse(error.getCause(), error) : error;
        return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    }
}
