package org.jdapl.internal.proxy.client.memory;

import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.client.rpc.RemoteObjects;
import org.jdapl.internal.proxy.wire.Notices.RouteFailed;
import org.jdapl.internal.proxy.wire.Notices.RouteSought;
import org.jdapl.internal.proxy.wire.Requests.FindRoute;
import org.jspecify.annotations.Nullable;

/** The address handles that the proxy is still resolving for one adapter. */
public final class PendingAddressHandles {
    private final ProxyRpcClient rpc;
    private final Scheduler scheduler;
    private final RemoteObjects<Resolution> resolutions;

    private record Resolution(int pd, CompletableFuture<DeviceAddressHandle> result) {}

    public PendingAddressHandles(ProxyRpcClient rpc, Scheduler scheduler) {
        this.rpc = rpc;
        this.scheduler = scheduler;
        resolutions = new RemoteObjects<>(rpc, scheduler);
        rpc.on(
                RouteSought.class,
                notice -> complete(
                        notice.addressHandle(),
                        notice.failure().isEmpty()
                                ? null
                                : new DatException(ReturnType.INVALID_ADDRESS, notice.failure())));
        rpc.on(
                RouteFailed.class,
                notice -> complete(notice.addressHandle(), new DatException(notice.type(), notice.reason())));
    }

    /** Asks the proxy to resolve an address handle in a protection domain. The caller holds the control lock. */
    public CompletableFuture<DeviceAddressHandle> resolve(int pd, QueuePairAddress peer) {
        Resolution resolution = new Resolution(pd, new CompletableFuture<>());
        resolutions.create(new FindRoute(pd, peer), resolution, id -> {}, resolution.result()::completeExceptionally);
        return resolution.result();
    }

    public void proxyLost(String reason) {
        scheduler.execute(() ->
                resolutions.all().keySet().forEach(id -> complete(id, new DatException(ReturnType.ABORT, reason))));
    }

    /** Drops the resolutions of a protection domain that has closed. The proxy frees them with that domain. */
    public void discard(int pd) {
        scheduler.execute(() -> resolutions.all().forEach((id, resolution) -> {
            if (resolution.pd() == pd) {
                resolutions.remove(id);
            }
        }));
    }

    private void complete(int id, @Nullable DatException failure) {
        resolutions.dispatch(
                id,
                found -> found.ifPresent(resolution -> {
                    resolutions.remove(id);
                    ProxyAddressHandle handle = new ProxyAddressHandle(rpc, id);
                    if (failure == null) {
                        resolution.result().complete(handle);
                    } else {
                        handle.close();
                        resolution.result().completeExceptionally(failure);
                    }
                }));
    }
}
