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
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tools.dtest.common.AbstractResources;
import org.jdapl.tools.dtest.common.SetupTimings;
import org.jspecify.annotations.Nullable;

/** The buffers, the dispatchers and the endpoint of one side of dtest. */
final class DtestResources extends AbstractResources {
    static final int READS = 4;
    static final int MESSAGES = 100;
    static final int INCOMING_TRIPLETS = 3;

    /** Each incoming triplet has its own slot, and so has each of the two outgoing triplets. */
    private static final int TRIPLET_SLOTS = INCOMING_TRIPLETS + 2;

    /** The requests that can be outstanding besides writes. */
    private static final int OTHER_REQUESTS = INCOMING_TRIPLETS + READS + MESSAGES;

    /** The destination of the peer's writes and messages, and of our reads. */
    final LocalMemoryRegion target;

    /** The source of our writes and messages, and of the peer's reads. */
    final LocalMemoryRegion source;

    final LocalMemoryRegion triplets;
    final EventDispatcher requests;
    final EventDispatcher receives;
    final EventDispatcher connections;
    final @Nullable NotificationObject notification;

    /** The value of {@code -S}, limited to the number of writes that the request queue can hold. */
    final int signalRate;

    private @Nullable Endpoint endpoint;

    DtestResources(InterfaceAdapter adapter, DtestOptions options, SetupTimings timings) {
        super(adapter, timings);
        AdapterAttributes limits = adapter.attributes();

        int room = Math.min(limits.maxQueueDepth(), limits.maxDispatcherCapacity()) - OTHER_REQUESTS;
        signalRate = Math.max(1, Math.min(Math.min(options.signalRate, options.burst), room));

        target = allocate(options.size(), Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE, Privilege.REMOTE_READ);
        source = allocate(options.size(), Privilege.REMOTE_READ);
        triplets = allocate(TRIPLET_SLOTS * RemoteRegion.TRIPLET_BYTES, Privilege.LOCAL_WRITE);
        requests = createDispatcher(OTHER_REQUESTS + signalRate);
        receives = createDispatcher(INCOMING_TRIPLETS + MESSAGES);
        connections = createDispatcher(2);
        notification = options.notification ? createNotificationObject() : null;
        if (notification != null) {
            notification.attach(requests);
            notification.attach(receives);
        }
    }

    /**
     * Creates the endpoint and posts the receives for the triplets. The new endpoint replaces any whose connect failed.
     */
    Endpoint newEndpoint() {
        EndpointOptions endpointOptions = EndpointOptions.builder(connections)
                .requestDispatcher(requests)
                .receiveDispatcher(receives)
                .requestDepth(OTHER_REQUESTS + signalRate)
                .receiveDepth(INCOMING_TRIPLETS + MESSAGES)
                .maxSegments(1)
                .rdmaReadsIn(READS)
                .rdmaReadsOut(READS)
                .build();
        Endpoint created = createEndpoint(endpointOptions);
        for (long slot = 0; slot < INCOMING_TRIPLETS; slot++) {
            created.postReceive(triplets, slot * RemoteRegion.TRIPLET_BYTES, RemoteRegion.TRIPLET_BYTES, slot);
        }
        endpoint = created;
        return created;
    }

    LocalMemoryRegion allocateLocalTarget(int size) {
        return allocate(size, Privilege.LOCAL_WRITE);
    }

    Endpoint endpoint() {
        return Objects.requireNonNull(endpoint);
    }
}
