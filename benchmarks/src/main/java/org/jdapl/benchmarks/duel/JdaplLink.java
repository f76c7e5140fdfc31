package org.jdapl.benchmarks.duel;

import java.io.IOException;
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
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;

/** jdapl on {@code scif0}, through the public API and with the default settings. */
final class JdaplLink implements Link, EventHandler {
    private static final int DEPTH = 1024;
    private static final int BATCH = 256;
    private static final int REQUESTS_PER_EVENT = 128;
    private static final long RECEIVE = 1;
    private static final long REQUEST = 2;

    private final boolean leader;
    private final EventDispatcher events;
    private final Endpoint endpoint;
    private final LocalMemoryRegion in;
    private final LocalMemoryRegion out;
    private final LocalMemoryRegion exposed;
    private final RemoteRegion peers;
    private long requests;
    private long received;
    private long taken;
    private long stamp;
    private boolean answersFirst;

    JdaplLink(InterfaceAdapter adapter, Partner partner) throws IOException, InterruptedException {
        leader = partner.leads();
        ProtectionZone zone = adapter.createProtectionZone();
        events = adapter.createEventDispatcher(4 * DEPTH);
        endpoint = zone.createEndpoint(EndpointOptions.builder(events)
                .requestDepth(DEPTH)
                .receiveDepth(DEPTH)
                .build());
        in = filled(zone.allocate(MAX_BYTES, Privilege.LOCAL_WRITE));
        out = filled(zone.allocate(MAX_BYTES));
        exposed =
                filled(zone.allocate(MAX_BYTES, Privilege.LOCAL_WRITE, Privilege.REMOTE_READ, Privilege.REMOTE_WRITE));
        for (int i = 0; i < DEPTH; i++) {
            endpoint.postReceive(in, 0, MAX_BYTES, RECEIVE);
        }
        byte[] key = exposed.remote().pack();
        if (leader) {
            partner.tell(adapter.createPublicServicePoint(events).qualifier());
            Event request = events.expect(EventType.CONNECTION_REQUEST, TIMEOUT);
            peers = RemoteRegion.unpack(request.privateData());
            request.request().accept(endpoint, key);
            events.expect(EventType.ESTABLISHED, TIMEOUT);
        } else {
            endpoint.connect(IaAddress.of("localhost"), partner.listen(), TIMEOUT, key);
            peers = RemoteRegion.unpack(
                    events.expect(EventType.ESTABLISHED, TIMEOUT).privateData());
        }
    }

    @Override
    public void onEvent(Event event) {
        if (event.status() != CompletionStatus.SUCCESS) {
            throw new IllegalStateException("unexpected " + event);
        }
        if (event.cookie() == RECEIVE) {
            received++;
            if (!answersFirst) {
                endpoint.postReceive(in, 0, MAX_BYTES, RECEIVE);
            }
        }
    }

    @Override
    public void run(Exchange exchange, int size, int count) throws IOException {
        switch (exchange) {
            case ANSWER -> answers(size, count);
            case WRITE_ROUND_TRIP -> writeRoundTrips(size, count);
            case WRITE, READ -> {
                for (int i = 0; leader && i < count; i++) {
                    transfer(exchange == Exchange.READ, size);
                }
                roundTrips(Long.BYTES, 1);
            }
            default -> Link.super.run(exchange, size, count);
        }
    }

    @Override
    public void roundTrips(int size, int count) {
        for (int i = 0; i < count; i++) {
            if (leader) {
                send(size);
                receive(1);
            } else {
                receive(1);
                send(size);
            }
        }
    }

    @Override
    public void stream(int size, int count) {
        if (leader) {
            for (int i = 0; i < count; i++) {
                send(size);
            }
            receive(1);
        } else {
            receive(count);
            send(Long.BYTES);
        }
    }

    private void answers(int size, int count) {
        answersFirst = true;
        if (leader) {
            send(size);
        }
        for (int left = count; left > 0; left--) {
            receive(1);
            if (left > 1 || !leader) {
                send(size);
            }
            endpoint.postReceive(in, 0, MAX_BYTES, RECEIVE);
        }
        answersFirst = false;
    }

    private void writeRoundTrips(int size, int count) {
        int last = size - Long.BYTES;
        for (int i = 0; i < count; i++) {
            out.putLong(last, ++stamp);
            if (leader) {
                transfer(false, size);
            }
            while (exposed.getLongAcquire(last) != stamp) {
                // The peer writes the word with no help from this side.
            }
            if (!leader) {
                transfer(false, size);
            }
        }
    }

    private void transfer(boolean reading, int size) {
        CompletionFlags flags = nextFlags();
        while (!(reading
                ? endpoint.tryPostRdmaRead(in, 0, size, peers, 0, REQUEST, flags)
                : endpoint.tryPostRdmaWrite(out, 0, size, peers, 0, REQUEST, flags))) {
            events.poll(this, BATCH);
        }
    }

    private void send(int size) {
        CompletionFlags flags = nextFlags();
        while (!endpoint.tryPostSend(out, 0, size, REQUEST, flags)) {
            events.poll(this, BATCH);
        }
    }

    private void receive(int count) {
        for (taken += count; received < taken; ) {
            events.poll(this, BATCH);
        }
    }

    private CompletionFlags nextFlags() {
        return ++requests % REQUESTS_PER_EVENT == 0 ? CompletionFlags.DEFAULT : CompletionFlags.SUPPRESS;
    }

    /** Untouched memory is one page of zeros, which would always be in the cache. */
    static LocalMemoryRegion filled(LocalMemoryRegion memory) {
        memory.fill(0, memory.length(), (byte) -1);
        return memory;
    }
}
