package org.jdapl.internal.proxy.client.memory;

import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.proxy.client.rpc.ProxyRpc;
import org.jdapl.internal.proxy.wire.Requests.Free;

/** An address handle in the proxy. */
public final class ProxyAddressHandle implements DeviceAddressHandle {
    private final ProxyRpc rpc;
    private final int id;

    ProxyAddressHandle(ProxyRpc rpc, int id) {
        this.rpc = rpc;
        this.id = id;
    }

    public int id() {
        return id;
    }

    @Override
    public void close() {
        rpc.callQuietly(new Free(id));
    }
}
