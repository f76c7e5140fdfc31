package org.jdapl.internal.common.core;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.internal.common.device.address.FabricAddress;

/** Tells the users of datagrams, which have no connection that could break, that the device has lost another adapter. */
public final class PeerLosses {
    private final Set<BiConsumer<FabricAddress, String>> listeners = ConcurrentHashMap.newKeySet();

    PeerLosses() {}

    /**
     * Adds a listener, and returns the action that removes it. Only {@code scif0} reports any loss.
     *
     * @param listener gets the lost adapter and the reason. It runs under the control lock, and must not wait
     */
    public static Runnable subscribe(InterfaceAdapter adapter, BiConsumer<FabricAddress, String> listener) {
        if (!(adapter instanceof DatIa ours)) {
            return () -> {};
        }
        Set<BiConsumer<FabricAddress, String>> subscribed = ours.peerLosses().listeners;
        subscribed.add(listener);
        return () -> subscribed.remove(listener);
    }

    void report(FabricAddress peer, String reason) {
        listeners.forEach(listener -> listener.accept(peer, reason));
    }
}
