package org.jdapl.internal.proxy.client.memory;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Requests.FindRoute;

/** The address handles that the proxy is still resolving for one adapter.  */
public final class PendingAddressHandles {
    private final ProxyRpc rpc;
    private final Scheduler scheduler;
    private final Map<Integer, Resolution> byId = new ConcurrentHashMap<>();

    private record Resolution(int pd, CompletableFuture<DeviceAddressHandle> result) {}

    public PendingAddressHandles(ProxyRpc rpc, Scheduler scheduler) {
        this.rpc = rpc;
        this.scheduler = scheduler;
    }

    /** Asks the proxy to resolve an address handle in a protection domain. */
    public CompletableFuture<DeviceAddressHandle> resolve(int pd, QueuePairAddress peer) {
        assert scheduler.holdsControlLock();
        Resolution resolution = new Resolution(pd, new CompletableFuture<>());
        byId.put(rpc.call(new FindRoute(pd, peer), Created.class).id(), resolution);
        return resolution.result();
    }

    /** Ends a resolution. The failure is empty if it succeeded. */
    public void complete(int id, String failure) {
        assert scheduler.holdsControlLock();
        Resolution resolution = byId.remove(id);
        if (resolution == null) {
            return;
        }
        ProxyAddressHandle handle = new ProxyAddressHandle(rpc, id);
        if (failure.isEmpty()) {
            resolution.result().complete(handle);
        } else {
            handle.close();
            resolution.result().completeExceptionally(new DatException(ReturnType.INVALID_ADDRESS, failure));
        }
    }

    public void failAll(String reason) {
        assert scheduler.holdsControlLock();
        List.copyOf(byId.keySet()).forEach(id -> complete(id, reason));
    }

    /** Drops the resolutions of a protection domain that is closing. The proxy frees them with that domain. */
    public void discard(int pd) {
        byId.values().removeIf(resolution -> resolution.pd() == pd);
    }
}
