package org.jdapl.tools.perf.workload;

import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.tools.pair.Requirements;
import org.jdapl.tools.perf.ControlChannel;
import org.jdapl.tools.perf.PerfConfig;
import org.jdapl.tools.perf.PerfPrivateData;
import org.jdapl.tools.perf.TestKind;

/** One side's memory, and the zone and the dispatcher that its endpoint uses. Transfers take the slots of a buffer in turn. */
public final class Buffers {
    /** How many requests may be outstanding, and how many receives are kept posted. */
    public static final int WINDOW = 128;

    final PerfConfig plan;
    final ProtectionZone zone;
    final LocalMemoryRegion inbox;
    final LocalMemoryRegion outbox;
    public final LocalMemoryRegion mailbox;
    final EventDispatcher events;

    private final int slotMask;
    private final int slotBytes;

    Buffers(InterfaceAdapter adapter, PerfConfig plan) {
        Requirements.requireTransfer(adapter, "--size", plan.largestSize());
        this.plan = plan;
        slotMask = plan.slots() - 1;
        slotBytes = plan.slotBytes();
        long length = (long) plan.slots() * slotBytes;
        zone = adapter.createProtectionZone();
        inbox = zone.allocate(
                length,
                Privilege.LOCAL_WRITE,
                plan.test() == TestKind.ATOMIC_LAT ? Privilege.REMOTE_ATOMIC : Privilege.REMOTE_WRITE);
        outbox = zone.allocate(length, Privilege.REMOTE_READ);
        mailbox = zone.allocate(ControlChannel.BYTES, Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE);
        events = adapter.createEventDispatcher(4 * WINDOW);
    }

    /** Returns where a transfer lies, given how many came before it. */
    int offsetOf(long transfer) {
        return ((int) transfer & slotMask) * slotBytes;
    }

    /** Creates an endpoint with its receives posted, and room to post the next before one is used. */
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

    void postReceive(Endpoint endpoint, long transfer) {
        endpoint.postReceive(inbox, offsetOf(transfer), slotBytes, PerfConnection.RECEIVE_COOKIE);
    }

    byte[] greeting(int qualifier) {
        return new PerfPrivateData(plan, qualifier, (plan.test().reads() ? outbox : inbox).remote(), mailbox.remote())
                .encode();
    }
}
