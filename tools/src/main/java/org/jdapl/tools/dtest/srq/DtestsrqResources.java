package org.jdapl.tools.dtest.srq;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tools.dtest.common.AbstractResources;
import org.jdapl.tools.dtest.common.SetupTimings;
import org.jspecify.annotations.Nullable;

/**
 * The DAT objects of one side of dtestsrq. Each message of a round has a buffer slot in each direction, and the slot's
 * number is the operation's cookie.
 */
final class DtestsrqResources extends AbstractResources {
    final EventDispatcher sends;
    final EventDispatcher receives;
    final EventDispatcher connections;
    final LocalMemoryRegion outgoing;

    /** The size of a message, in bytes. */
    final int size;

    /** The size of a receive. A datagram is preceded by its global route header (GRH). */
    final int receiveSize;

    private final int slots;
    private final LocalMemoryRegion incoming;
    private final @Nullable SharedReceiveQueue shared;
    private final List<Endpoint> endpoints = new ArrayList<>();

    DtestsrqResources(InterfaceAdapter adapter, DtestsrqOptions options, boolean server, int size) {
        super(adapter, new SetupTimings());
        this.size = size;
        receiveSize = size + (options.datagrams ? Endpoint.DATAGRAM_HEADER_BYTES : 0);
        slots = options.messagesPerRound();

        outgoing = allocate((slots + 1L) * size);
        incoming = allocate((long) slots * receiveSize, Privilege.LOCAL_WRITE);
        sends = createDispatcher(slots);
        receives = createDispatcher(slots);
        connections = createDispatcher(options.connections);
        shared = options.shared() ? zone().createSharedReceiveQueue(slots, 1) : null;
        // As in C, one datagram endpoint of the client talks to all of the server's.
        int count = options.datagrams && !server ? 1 : options.connections;
        EndpointOptions endpointOptions = EndpointOptions.builder(connections)
                .requestDispatcher(sends)
                .receiveDispatcher(receives)
                .serviceType(options.serviceType())
                .sharedReceiveQueue(shared)
                .requestDepth(slots / count)
                .receiveDepth(slots / count)
                .maxSegments(1)
                .rdmaReadsIn(0)
                .rdmaReadsOut(0)
                .build();
        while (endpoints.size() < count) {
            endpoints.add(createEndpoint(endpointOptions));
        }
    }

    Endpoint endpoint(int connection) {
        return endpoints.get(connection % endpoints.size());
    }

    void postAllReceives() {
        for (int slot = 0; slot < slots; slot++) {
            postReceive(slot);
        }
    }

    void postReceive(long slot) {
        if (shared != null) {
            shared.postReceive(incoming, slot * receiveSize, receiveSize, slot);
        } else {
            endpoint((int) slot).postReceive(incoming, slot * receiveSize, receiveSize, slot);
        }
    }

    ByteBuffer incomingMessage(long slot) {
        return incoming.view((slot + 1) * receiveSize - size, size);
    }

    ByteBuffer outgoingMessage(long slot) {
        return outgoing.view(slot * size, size);
    }

    /** Returns a buffer of the size of a message, which is never sent. */
    ByteBuffer scratch() {
        return outgoingMessage(slots);
    }
}
