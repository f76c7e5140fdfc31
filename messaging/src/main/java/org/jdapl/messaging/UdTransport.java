package org.jdapl.messaging;

import java.time.Duration;
import java.util.stream.IntStream;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.ServiceType;
import org.jspecify.annotations.Nullable;

/** A messenger's one endpoint, with its buffers. All but {@link #wakeUp} and {@link #zone} is for the messenger's thread. */
final class UdTransport implements EventHandler {
    /** A frame's header, the end of one registered piece, the copied ones after it, and the start of the next. */
    private static final int SEGMENTS = 4;

    private static final int SENDS = 128;
    private static final int RECEIVES = 512;
    private static final int EVENTS_PER_POLL = 64;

    /** Waits of 2<sup>n</sup> ns, made now so that waiting allocates nothing. */
    private static final Duration[] WAITS = IntStream.range(0, Long.SIZE - 1)
            .mapToObj(n -> Duration.ofNanos(1L << n))
            .toArray(Duration[]::new);

    final ProtectionZone zone;
    final int mtu;

    /** Whether a frame can be gathered from the application's memory. */
    final boolean gathers;

    private final Listener listener;
    private final EventDispatcher events;
    private final Endpoint endpoint;
    private final int receiveBytes;
    private final LocalMemoryRegion inbox;
    private final LocalMemoryRegion outbox;
    private final PacketFlyweight incoming;
    private final PacketFlyweight outgoing;
    private final SegmentList segments = new SegmentList();

    /** The link of each send that is under way. */
    private final @Nullable PeerSession[] senders;

    private long posted;
    private long completed;

    /** How much of the packet that is being written is in the segments already. */
    private int listed;

    interface Listener {
        /** Both views last for this call only. */
        void onDatagram(PacketFlyweight packet, Event event);

        /** Hears that the device could not read what a link was sending. */
        void onUnreadable(PeerSession link);
    }

    UdTransport(InterfaceAdapter adapter, Listener listener) {
        AdapterAttributes limits = adapter.attributes();
        this.listener = listener;
        mtu = limits.mtu();
        gathers = limits.maxSegments() >= SEGMENTS;
        receiveBytes = Endpoint.DATAGRAM_HEADER_BYTES + mtu;
        senders = new PeerSession[Math.min(SENDS, limits.maxQueueDepth())];
        int receives = Math.min(RECEIVES, limits.maxQueueDepth());
        zone = adapter.createProtectionZone();
        EventDispatcher created = null;
        try {
            created = adapter.createEventDispatcher(1);
            events = created;
            endpoint = zone.createEndpoint(EndpointOptions.builder(events)
                    .serviceType(ServiceType.DATAGRAM)
                    .requestDepth(senders.length)
                    .receiveDepth(receives)
                    .maxSegments(gathers ? SEGMENTS : 1)
                    .build());
            inbox = zone.allocate((long) receives * receiveBytes, Privilege.LOCAL_WRITE);
            outbox = zone.allocate((long) senders.length * mtu);
            incoming = new PacketFlyweight(inbox.view(0, (int) inbox.length()));
            outgoing = new PacketFlyweight(outbox.view(0, (int) outbox.length()));
            for (int slot = 0; slot < receives; slot++) {
                postReceive(slot);
            }
        } catch (DatException e) {
            zone.close();
            if (created != null) {
                created.close();
            }
            throw e;
        }
    }

    IaAddress address() {
        return endpoint.localAddress();
    }

    boolean hasRoom() {
        return posted - completed < senders.length;
    }

    /** Returns how many sends have been posted, which is the number of the next. */
    long posted() {
        return posted;
    }

    /** Returns how many no longer need their memory. */
    long completed() {
        return completed;
    }

    /** Starts a datagram, for which there is room. */
    PacketFlyweight begin(int kind, long source, long target) {
        segments.clear();
        listed = 0;
        return outgoing.begin(slotOffset(), kind, source, target);
    }

    /** Adds registered memory to it, after what has been written. */
    void gather(LocalMemoryRegion region, int offset, int size) {
        listWritten();
        segments.add(region, offset, size);
    }

    void post(PeerSession sender, AddressHandle peer) {
        listWritten();
        endpoint.postSendTo(peer, segments, posted, CompletionFlags.DEFAULT);
        senders[(int) (posted++ % senders.length)] = sender;
    }

    /** Hands the listener what has come, after a wait of at most this long. */
    void await(long nanos) throws InterruptedException {
        if (nanos <= 0) {
            events.poll(this, EVENTS_PER_POLL);
        } else {
            // Rounded down, but for the short ones, which would otherwise end in a flurry of shorter ones.
            events.await(this, EVENTS_PER_POLL, WAITS[Math.max(18, Long.SIZE - 1 - Long.numberOfLeadingZeros(nanos))]);
        }
    }

    void wakeUp() {
        events.wakeUp();
    }

    void close() {
        zone.close();
        events.close();
    }

    @Override
    public void onEvent(Event event) {
        CompletionStatus status = event.status();
        // After a failure the endpoint flushes what it has, and goes on. The protocol makes up for what is lost.
        if (status != CompletionStatus.SUCCESS && endpoint.state() == EndpointState.DISCONNECTED) {
            throw new DatException(ReturnType.INVALID_STATE, "its endpoint is closed or has failed");
        }
        if (event.operation() == Operation.SEND) {
            int slot = (int) (completed++ % senders.length);
            PeerSession sender = senders[slot];
            senders[slot] = null;
            if (status == CompletionStatus.LOCAL_PROTECTION && sender != null) {
                listener.onUnreadable(sender);
            }
            return;
        }
        int slot = (int) event.cookie();
        if (status == CompletionStatus.SUCCESS) {
            int header = Endpoint.DATAGRAM_HEADER_BYTES;
            listener.onDatagram(incoming.at(slot * receiveBytes + header, (int) event.length() - header), event);
        }
        postReceive(slot);
    }

    private void postReceive(int slot) {
        endpoint.postReceive(inbox, (long) slot * receiveBytes, receiveBytes, slot);
    }

    private void listWritten() {
        if (outgoing.length() > listed) {
            segments.add(outbox, (long) slotOffset() + listed, (long) outgoing.length() - listed);
            listed = outgoing.length();
        }
    }

    private int slotOffset() {
        return (int) (posted % senders.length) * mtu;
    }
}
