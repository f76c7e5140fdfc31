package org.jdapl.tools.perf.workload;

import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.tools.pair.Requirements;

/**
 * One side's memory, and the zone and the dispatcher that its endpoint uses. Transfers use the slots of a buffer
 * round-robin.
 */
final class Buffers {
    /** How many requests may be outstanding, and how many receives are kept posted. */
    static final int WINDOW = 128;

    static final long RECEIVE_COOKIE = -1;

    final PerfConfig config;

    final LocalMemoryRegion incoming;
    final LocalMemoryRegion outgoing;
    final LocalMemoryRegion control;
    final EventDispatcher events;

    private final ProtectionZone zone;
    private final int slotMask;
    private final int slotBytes;

    Buffers(InterfaceAdapter adapter, PerfConfig config) {
        Requirements.requireTransfer(adapter, "--size", config.largestSize());
        this.config = config;
        slotMask = config.slots() - 1;
        slotBytes = config.slotBytes();
        long length = (long) config.slots() * slotBytes;
        zone = adapter.createProtectionZone();
        incoming = zone.allocate(
                length,
                Privilege.LOCAL_WRITE,
                config.test() == TestKind.ATOMIC_LAT ? Privilege.REMOTE_ATOMIC : Privilege.REMOTE_WRITE);
        outgoing = zone.allocate(length, Privilege.REMOTE_READ);
        control = zone.allocate(ControlChannel.BYTES, Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE);
        events = adapter.createEventDispatcher(4 * WINDOW);
    }

    /** Returns the offset of a transfer, given the number of earlier transfers. */
    int offsetOf(long transfer) {
        return ((int) transfer & slotMask) * slotBytes;
    }

    /**
     * Creates an endpoint with its receives posted. One more receive fits, so that a replacement can be posted in
     * advance.
     */
    Endpoint newEndpoint() {
        Endpoint endpoint = zone.createEndpoint(EndpointOptions.builder(events)
                .requestDepth(WINDOW)
                .receiveDepth(WINDOW + 1)
                .maxSegments(1)
                .build());
        for (int i = 0; i < WINDOW; i++) {
            postReceive(endpoint, i);
        }
        return endpoint;
    }

    /** Creates an endpoint with the default options. */
    Endpoint newEndpoint(EventDispatcher dispatcher) {
        return zone.createEndpoint(dispatcher);
    }

    InterfaceAdapter adapter() {
        return zone.adapter();
    }

    void postReceive(Endpoint endpoint, long transfer) {
        endpoint.postReceive(incoming, offsetOf(transfer), slotBytes, RECEIVE_COOKIE);
    }

    byte[] privateData(int qualifier) {
        return new PerfPrivateData(
                        config, qualifier, (config.test().reads() ? outgoing : incoming).remote(), control.remote())
                .encode();
    }
}
