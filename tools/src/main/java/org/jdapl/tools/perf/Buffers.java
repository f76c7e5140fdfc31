package org.jdapl.tools.perf;

import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.tools.common.Needs;

/** One side's memory, and the zone and the dispatcher that its endpoint uses. */
final class Buffers {
    /** How many requests may be outstanding, and how many receives are kept posted. */
    static final int WINDOW = 128;

    final Plan plan;
    final LocalMemoryRegion inbox;
    final LocalMemoryRegion outbox;
    final LocalMemoryRegion mailbox;
    final EventDispatcher events;

    private final ProtectionZone zone;

    Buffers(InterfaceAdapter adapter, Plan plan) {
        Needs.requireTransfer(adapter, "--size", plan.size());
        this.plan = plan;
        int length = Math.max(1, plan.size());
        zone = adapter.createProtectionZone();
        inbox = zone.allocate(length, Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE);
        outbox = zone.allocate(length);
        mailbox = zone.allocate(Mailbox.BYTES, Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE);
        events = adapter.createEventDispatcher(4 * WINDOW);
    }

    /** Creates an endpoint with its receives posted, and room to post the next before one is used. */
    Endpoint newEndpoint() {
        Endpoint endpoint = zone.createEndpoint(EndpointOptions.builder(events)
                .requestDepth(WINDOW)
                .receiveDepth(WINDOW + 1)
                .maxSegments(1)
                .build());
        for (int i = 0; i < WINDOW; i++) {
            endpoint.postReceive(inbox, 0, plan.size(), Channel.RECEIVE_COOKIE);
        }
        return endpoint;
    }

    byte[] greeting() {
        return new Greeting(plan, inbox.remote(), mailbox.remote()).encode();
    }
}
