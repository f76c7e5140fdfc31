package org.jdapl.internal.proxy.client.memory;

import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.Requests.Free;

/** A route in the proxy. */
public final class ProxyAddressHandle implements DeviceAddressHandle {
    public final int zone;
    public final int id;
    public final CompletableFuture<DeviceAddressHandle> search = new CompletableFuture<>();

    private final ProxyRpc proxy;

    public ProxyAddressHandle(ProxyRpc proxy, int zone, int id) {
        this.proxy = proxy;
        this.zone = zone;
        this.id = id;
    }

    /** With the control lock: ends the search, with an empty text if it has succeeded. */
    public void sought(String failure) {
        if (failure.isEmpty()) {
            search.complete(this);
        } else {
            close();
            search.completeExceptionally(new DatException(ReturnType.INVALID_ADDRESS, failure));
        }
    }

    @Override
    public void close() {
        proxy.tell(new Free(id));
    }
}
