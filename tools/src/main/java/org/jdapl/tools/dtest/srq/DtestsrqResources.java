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
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.SharedReceiveQueue;
import org.jspecify.annotations.Nullable;

/** The DAT objects of one side. Each message of a round has a slot in each direction, which is also its cookie. */
final class DtestsrqResources {
    final EventDispatcher sends;
    final EventDispatcher receives;
    final EventDispatcher connections;
    final LocalMemoryRegion outgoing;

    /** The bytes of a message. */
    final int size;

    /** The bytes of a receive: a datagram comes after its route header. */
    final int receiveSize;

    private final int slots;
    private final LocalMemoryRegion incoming;
    private final @Nullable SharedReceiveQueue shared;
    private final List<Endpoint> endpoints = new ArrayList<>();

    DtestsrqResources(InterfaceAdapter adapter, DtestsrqOptions flags, boolean server, int size) {
        this.size = size;
        receiveSize = size + (flags.datagrams ? Endpoint.DATAGRAM_HEADER_BYTES : 0);
        slots = flags.messagesPerRound();
        ProtectionZone zone = adapter.createProtectionZone();
        outgoing = zone.allocate((slots + 1L) * size);
        incoming = zone.allocate((long) slots * receiveSize, Privilege.LOCAL_WRITE);
        sends = adapter.createEventDispatcher(slots);
        receives = adapter.createEventDispatcher(slots);
        connections = adapter.createEventDispatcher(flags.connections);
        shared = flags.shared() ? zone.createSharedReceiveQueue(slots, 1) : null;
        // As in C, one datagram endpoint of the client talks to all of the server's.
        int count = flags.datagrams && !server ? 1 : flags.connections;
        EndpointOptions options = EndpointOptions.builder(connections)
                .requestDispatcher(sends)
                .receiveDispatcher(receives)
                .serviceType(flags.serviceType())
                .sharedReceiveQueue(shared)
                .requestDepth(slots / count)
                .receiveDepth(slots / count)
                .maxSegments(1)
                .rdmaReadsIn(0)
                .rdmaReadsOut(0)
                .build();
        while (endpoints.size() < count) {
            endpoints.add(zone.createEndpoint(options));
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

    /** Returns room for a message that is never sent. */
    ByteBuffer scratch() {
        return outgoingMessage(slots);
    }
}
