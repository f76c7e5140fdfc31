package org.jdapl.benchmarks.duel;

import java.io.IOException;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ServiceType;

/**
 * Bare datagram endpoints on {@code scif0}, which poll without pause. A long message goes as datagrams of the MTU, which land
 * side by side in the receiver's memory, each at a cache line. Nothing is retransmitted, so the receiver gives credit to keep its receives from
 * running out.
 */
final class DatagramLink implements Link, EventHandler {
    private static final int DEPTH = 2048;
    private static final int DATAGRAMS_PER_CREDIT = DEPTH / 4;
    private static final int CACHE_LINE = 64;
    private static final int BATCH = 256;
    private static final int REQUESTS_PER_EVENT = 128;

    private final boolean leader;
    private final int mtu;
    private final int slotBytes;
    private final int slots;
    private final EventDispatcher events;
    private final Endpoint endpoint;
    private final LocalMemoryRegion in;
    private final LocalMemoryRegion out;
    private final AddressHandle peer;

    private long requests;
    private long received;
    private long taken;

    DatagramLink(InterfaceAdapter adapter, Partner partner) throws IOException, InterruptedException {
        leader = partner.leads();
        mtu = adapter.attributes().mtu();
        slotBytes = CACHE_LINE + mtu;
        slots = MAX_BYTES / mtu;
        ProtectionZone zone = adapter.createProtectionZone();
        events = adapter.createEventDispatcher(4);
        endpoint = zone.createEndpoint(EndpointOptions.builder(events)
                .serviceType(ServiceType.DATAGRAM)
                .requestDepth(DEPTH)
                .receiveDepth(DEPTH)
                .build());
        in = JdaplLink.filled(zone.allocate((long) slots * slotBytes, Privilege.LOCAL_WRITE));
        out = JdaplLink.filled(zone.allocate(MAX_BYTES));
        for (int i = 0; i < DEPTH; i++) {
            postReceive(i % slots);
        }
        if (leader) {
            partner.tell(adapter.createPublicServicePoint(events).qualifier());
            events.expect(EventType.CONNECTION_REQUEST, TIMEOUT).request().accept(endpoint);
        } else {
            endpoint.connect(IaAddress.of("localhost"), partner.listen(), TIMEOUT);
        }
        peer = events.expect(leader ? EventType.REQUESTER_RESOLVED : EventType.LISTENER_RESOLVED, TIMEOUT)
                .addressHandle();
    }

    @Override
    public void onEvent(Event event) {
        if (event.status() != CompletionStatus.SUCCESS) {
            throw new IllegalStateException("unexpected " + event);
        }
        if (event.operation() == Operation.RECEIVE) {
            received++;
            postReceive((int) event.cookie());
        }
    }

    @Override
    public void roundTrips(int size, int count) {
        for (int i = 0; i < count; i++) {
            if (leader) {
                send(0, size);
                receive(1);
            } else {
                receive(1);
                send(0, size);
            }
        }
    }

    @Override
    public void stream(int size, int count) {
        int length = Math.min(size, mtu);
        int perMessage = size / length;
        int total = count * perMessage;
        int credits = 0;
        for (int done = 0; done < total; done += DATAGRAMS_PER_CREDIT) {
            int step = Math.min(DATAGRAMS_PER_CREDIT, total - done);
            if (leader) {
                if (++credits > DEPTH / DATAGRAMS_PER_CREDIT) {
                    receive(1);
                    credits--;
                }
                for (int i = done; i < done + step; i++) {
                    send(i % perMessage * length, length);
                }
            } else {
                receive(step);
                send(0, Long.BYTES);
            }
        }
        receive(credits);
    }

    private void send(int offset, int length) {
        CompletionFlags flags =
                ++requests % REQUESTS_PER_EVENT == 0 ? CompletionFlags.DEFAULT : CompletionFlags.SUPPRESS;
        while (!endpoint.tryPostSendTo(peer, out, offset, length, 0, flags)) {
            events.poll(this, BATCH);
        }
    }

    private void receive(int count) {
        for (taken += count; received < taken; ) {
            events.poll(this, BATCH);
        }
    }

    private void postReceive(int slot) {
        int padding = CACHE_LINE - Endpoint.DATAGRAM_HEADER_BYTES;
        endpoint.postReceive(in, (long) slot * slotBytes + padding, (long) slotBytes - padding, slot);
    }
}
