package org.jdapl.internal.proxy.client.memory;

import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.proxy.client.rpc.ProxyRpcClient;
import org.jdapl.internal.proxy.wire.Requests.Free;

/** An address handle in the proxy. */
public final class ProxyAddressHandle implements DeviceAddressHandle {
    private final ProxyRpcClient rpc;
    private final int id;

    ProxyAddressHandle(ProxyRpcClient rpc, int id) {
        this.rpc = rpc;
        this.id = id;
    }

    public int id() {
        return id;
    }

    @Override
    public void close() {
        rpc.post(new Free(id));
    }
}
