package org.jdapl.internal.openib;

import org.jdapl.internal.common.device.Route;

/** An {@code ibv_ah}, and the queue pair behind it. */
record VerbsRoute(VerbsDevice device, long handle, int queuePair) implements Route {
    @Override
    public void close() {
        device.freed(device.verbs.ibv_destroy_ah(handle), "an address handle");
    }
}
