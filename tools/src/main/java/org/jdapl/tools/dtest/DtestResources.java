package org.jdapl.tools.dtest;

import java.util.Objects;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tools.pair.Requirements;
import org.jspecify.annotations.Nullable;

/** The DAT objects of one side, created and freed under the clock. */
final class DtestResources {
    static final int READS = 4;
    static final int MESSAGES = 100;
    static final int INCOMING_TRIPLETS = 3;

    /** Each incoming triplet has its slot, and so has each of the two that go out. */
    private static final int TRIPLET_SLOTS = INCOMING_TRIPLETS + 2;

    /** The requests that can be outstanding besides writes. */
    private static final int OTHER_REQUESTS = INCOMING_TRIPLETS + READS + MESSAGES;

    /** Where the peer's writes and messages, and our reads, land. */
    final LocalMemoryRegion target;

    /** Where our writes and messages, and the peer's reads, come from. */
    final LocalMemoryRegion source;

    final LocalMemoryRegion triplets;
    final EventDispatcher requests;
    final EventDispatcher receives;
    final EventDispatcher connections;
    final @Nullable NotificationObject notification;
    final InterfaceAdapter adapter;
    final SetupTimings timings;

    /** {@code -S}, as far as the request queue can hold that many writes. */
    final int signalRate;

    private final ProtectionZone zone;
    private @Nullable Endpoint endpoint;

    DtestResources(InterfaceAdapter adapter, DtestOptions flags, SetupTimings timings) {
        this.adapter = adapter;
        this.timings = timings;
        AdapterAttributes limits = adapter.attributes();
        Requirements.requireTransfer(adapter, "-b", flags.size());
        int room = Math.min(limits.maxQueueDepth(), limits.maxDispatcherCapacity()) - OTHER_REQUESTS;
        signalRate = Math.max(1, Math.min(Math.min(flags.signalRate, flags.burst), room));
        zone = timings.create("PZ create", adapter::createProtectionZone);
        target = allocate(flags.size(), Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE, Privilege.REMOTE_READ);
        source = allocate(flags.size(), Privilege.REMOTE_READ);
        triplets = allocate(TRIPLET_SLOTS * RemoteRegion.TRIPLET_BYTES, Privilege.LOCAL_WRITE);
        requests = dispatcher(OTHER_REQUESTS + signalRate);
        receives = dispatcher(INCOMING_TRIPLETS + MESSAGES);
        connections = dispatcher(2);
        notification = flags.notification ? timings.create("CNO create", adapter::createNotificationObject) : null;
        if (notification != null) {
            notification.attach(requests);
            notification.attach(receives);
        }
    }

    /** Creates the endpoint, in place of one whose attempt failed, with the receives for the triplets posted. */
    Endpoint newEndpoint() {
        EndpointOptions options = EndpointOptions.builder(connections)
                .requestDispatcher(requests)
                .receiveDispatcher(receives)
                .requestDepth(OTHER_REQUESTS + signalRate)
                .receiveDepth(INCOMING_TRIPLETS + MESSAGES)
                .maxSegments(1)
                .rdmaReadsIn(READS)
                .rdmaReadsOut(READS)
                .build();
        Endpoint created = timings.create("EP create", () -> zone.createEndpoint(options));
        for (long slot = 0; slot < INCOMING_TRIPLETS; slot++) {
            created.postReceive(triplets, slot * RemoteRegion.TRIPLET_BYTES, RemoteRegion.TRIPLET_BYTES, slot);
        }
        endpoint = created;
        return created;
    }

    Endpoint endpoint() {
        return Objects.requireNonNull(endpoint);
    }

    /** Frees each object by itself, and has the adapter confirm that none is left. */
    void free() {
        timings.free("EP free", endpoint());
        timings.free("EVD free", requests, receives, connections);
        if (notification != null) {
            timings.free("CNO free", notification);
        }
        timings.free("LMR free", target, source, triplets);
        timings.free("PZ free", zone);
        long start = System.nanoTime();
        adapter.closeGracefully();
        timings.addSince("close", start);
    }

    private LocalMemoryRegion allocate(int length, Privilege... privileges) {
        return timings.create("LMR create", () -> zone.allocate(length, privileges));
    }

    private EventDispatcher dispatcher(int capacity) {
        return timings.create("EVD create", () -> adapter.createEventDispatcher(capacity));
    }
}
