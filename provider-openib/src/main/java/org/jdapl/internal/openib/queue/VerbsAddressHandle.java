package org.jdapl.internal.openib.queue;

import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.openib.ffi.VerbsLibrary;

/** An {@code ibv_ah}, with the number of the remote QP. The handle is stale once the local port's addresses change. */
public record VerbsAddressHandle(VerbsDeviceContext device, long handle, int queuePair, int portChanges)
        implements DeviceAddressHandle {
    @Override
    public boolean isStale() {
        return portChanges != device.port().changes();
    }

    @Override
    public void close() {
        device.warnIfNotFreed(VerbsLibrary.get().ibv_destroy_ah(handle), "an address handle");
    }
}
