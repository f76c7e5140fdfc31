package org.jdapl.internal.openib;

import org.jdapl.internal.common.device.Route;

/** An {@code ibv_ah}, and the queue pair behind it. */
record VerbsRoute(VerbsDevice device, long handle, int queuePair, int portChanges) implements Route {
    @Override
    public boolean isStale() {
        return portChanges != device.port.changes();
    }

    @Override
    public void close() {
        device.freed(device.verbs.ibv_destroy_ah(handle), "an address handle");
    }
}
