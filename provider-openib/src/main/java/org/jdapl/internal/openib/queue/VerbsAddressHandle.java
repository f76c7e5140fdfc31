package org.jdapl.internal.openib.queue;

import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.openib.VerbsDevice;

/** An {@code ibv_ah}, and the queue pair behind it. */
public record VerbsAddressHandle(VerbsDevice device, long handle, int queuePair, int portChanges)
        implements DeviceAddressHandle {
    @Override
    public boolean isStale() {
        return portChanges != device.port.changes();
    }

    @Override
    public void close() {
        device.freed(device.verbs.ibv_destroy_ah(handle), "an address handle");
    }
}
