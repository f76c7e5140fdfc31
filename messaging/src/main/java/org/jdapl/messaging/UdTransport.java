package org.jdapl.messaging;

import java.time.Duration;
import java.util.stream.IntStream;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Capability;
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

/** A messenger's UD endpoint and its buffers. Only the holder of the messenger's lock sends, and only the leader polls. */
final class UdTransport implements EventHandler {
    /**
     * A frame needs up to four segments: its header, the end of one registered buffer, the copied buffers after that,
     * and the start of the next registered buffer.
     */
    private static final int SEGMENTS = 4;

    /** Each datagram starts at a cache line, with its route header in the line before. */
    private static final int CACHE_LINE = 64;

    private static final int SENDS = 128;
    private static final int SENDS_PER_EVENT = 32;
    private static final int RECEIVES = 512;

    /** ACKs leave after each poll, so this keeps a sender at work while the rest of its window is being handled. */
    private static final int EVENTS_PER_POLL = 16;

    /** Timeouts of 2<sup>n</sup> ns. They are created in advance, so that waiting allocates nothing. */
    private static final Duration[] WAITS = IntStream.range(0, Long.SIZE - 1)
            .mapToObj(n -> Duration.ofNanos(1L << n))
            .toArray(Duration[]::new);

    final int mtu;

    /** Whether a frame can be gathered from the application's memory. */
    final boolean gathers;

    /** Whether a poll never waits. Behind a proxy, replacing a receive waits for that proxy. */
    final boolean pollsWithoutWaiting;

    private final boolean betweenHosts;
    private final Listener listener;
    private final LoopLock lock;
    private final ProtectionZone zone;
    private final EventDispatcher events;
    private final Endpoint endpoint;
    private final int receiveStride;
    private final LocalMemoryRegion receiveBuffers;
    private final LocalMemoryRegion sendBuffers;
    private final PacketFlyweight incoming;
    private final PacketFlyweight outgoing;
    private final SegmentList segments = new SegmentList();

    /** The message whose memory the latest send in each slot gathers, if any. */
    private final @Nullable PendingSend[] gathered;

    /** A slot whose receive has not been replaced, so that the application gets its message first, or -1. */
    private int consumedSlot = -1;

    /** Whether a gathered send has been posted since the last one that has an event. */
    private boolean awaitsEvent;

    private long posted;
    private long completed;

    /** How many bytes of the packet under construction are already in the segment list. */
    private int listed;

    interface Listener {
        /** Takes the messenger's lock, unless this thread holds it already. */
        void beforeEvent();

        /** Handles a received datagram. Both arguments are valid only during this call. */
        void onDatagram(PacketFlyweight packet, Event event);
    }

    UdTransport(InterfaceAdapter adapter, Listener listener, LoopLock lock) {
        AdapterAttributes limits = adapter.attributes();
        this.listener = listener;
        this.lock = lock;
        mtu = limits.mtu();
        betweenHosts = limits.supports(Capability.OTHER_HOSTS);
        // A proxy would copy the buffers anyway, and the messenger would have to wait for it to register them.
        pollsWithoutWaiting = limits.supports(Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        gathers = limits.maxSegments() >= SEGMENTS && pollsWithoutWaiting;
        receiveStride = CACHE_LINE + mtu;
        gathered = new PendingSend[Integer.highestOneBit(Math.min(SENDS, limits.maxQueueDepth()))];
        int receives = Math.min(RECEIVES, limits.maxQueueDepth());
        zone = adapter.createProtectionZone();
        EventDispatcher created = null;
        try {
            created =
                    adapter.createEventDispatcher(Math.min(gathered.length + receives, limits.maxDispatcherCapacity()));
            events = created;
            endpoint = zone.createEndpoint(EndpointOptions.builder(events)
                    .serviceType(ServiceType.DATAGRAM)
                    .requestDepth(gathered.length)
                    .receiveDepth(receives)
                    .maxSegments(gathers ? SEGMENTS : 1)
                    .build());
            receiveBuffers = zone.allocate((long) receives * receiveStride, Privilege.LOCAL_WRITE);
            sendBuffers = zone.allocate((long) gathered.length * mtu);
            incoming = new PacketFlyweight(receiveBuffers.view(0, (int) receiveBuffers.length()));
            outgoing = new PacketFlyweight(sendBuffers.view(0, (int) sendBuffers.length()));
            for (int slot = 0; slot < receives; slot++) {
                postReceive(slot);
            }
        } catch (RuntimeException | Error e) {
            zone.close();
            if (created != null) {
                created.close();
            }
            throw e;
        }
    }

    Contact contactOf(IaAddress endpoint, int port) {
        return Contact.of(endpoint, port, betweenHosts);
    }

    IaAddress address() {
        return endpoint.localAddress();
    }

    ProtectionZone zone() {
        return zone;
    }

    boolean hasRoom() {
        assert lock.isHeldByCurrentThread();
        return posted - completed < gathered.length;
    }

    /** Returns how many sends have completed, and so no longer need their memory. */
    long completed() {
        assert lock.isHeldByCurrentThread();
        return completed;
    }

    /** Starts a datagram. The caller has checked {@link #hasRoom}. */
    PacketFlyweight begin(int kind, long source, long target) {
        assert lock.isHeldByCurrentThread();
        segments.clear();
        if (gathered[slot(posted)] != null) {
            gathered[slot(posted)] = null;
        }
        listed = 0;
        return outgoing.begin(slotOffset(), kind, source, target);
    }

    /** Appends registered memory to the datagram, after the bytes written so far. */
    void gather(PendingSend message, LocalMemoryRegion region, int offset, int size) {
        assert lock.isHeldByCurrentThread();
        gathered[slot(posted)] = message;
        listWritten();
        segments.add(region, offset, size);
    }

    /** @param more whether another datagram follows at once */
    void post(AddressHandle peer, boolean more) {
        assert lock.isHeldByCurrentThread();
        PendingSend message = gathered[slot(posted)];
        // The event of one send stands for the earlier ones too. Only the end of a gathered send has to be known soon.
        boolean gatherUnreported = message != null || awaitsEvent;
        boolean lastInBurst = !more || posted + 1 - completed == gathered.length;
        boolean signalled = slot(posted) % SENDS_PER_EVENT == 0 || (gatherUnreported && lastInBurst);
        CompletionFlags flags = signalled ? CompletionFlags.DEFAULT : CompletionFlags.SUPPRESS;
        if (message == null) {
            endpoint.postSendTo(peer, sendBuffers, slotOffset(), outgoing.length(), posted, flags);
        } else if (!tryPostGathered(peer, message, flags)) {
            return;
        }
        awaitsEvent = gatherUnreported && !signalled;
        posted++;
    }

    /** Waits at most {@code nanos} for completions, and passes them to the listener. */
    void await(long nanos) throws InterruptedException {
        if (nanos <= 0) {
            events.poll(this, EVENTS_PER_POLL);
        } else {
            // The timeout is rounded down to a power of two, but has a floor, or a wait would end in a series of ever
            // shorter waits.
            events.await(this, EVENTS_PER_POLL, WAITS[Math.max(18, Long.SIZE - 1 - Long.numberOfLeadingZeros(nanos))]);
        }
    }

    /** Handles all the events that are there now. */
    void drain() {
        events.poll(this, SENDS + RECEIVES);
    }

    /** Replaces the receive of the latest datagram, unless that has been done. The leader calls this before it waits. */
    void replaceReceive() {
        int slot = consumedSlot;
        if (slot >= 0) {
            consumedSlot = -1;
            postReceive(slot);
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
        listener.beforeEvent();
        CompletionStatus status = event.status();
        // After a failure the endpoint flushes its queues and stays usable. Retransmission recovers the lost datagrams.
        if (status != CompletionStatus.SUCCESS && endpoint.state() == EndpointState.DISCONNECTED) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    "the messenger's datagram endpoint is disconnected after the event " + event);
        }
        if (event.operation() == Operation.SEND) {
            PendingSend message = event.cookie() < completed ? null : gathered[slot(event.cookie())];
            completed = Math.max(completed, event.cookie() + 1);
            if (status == CompletionStatus.LOCAL_PROTECTION && message != null) {
                message.stopGathering();
            }
            return;
        }
        int slot = (int) event.cookie();
        if (status == CompletionStatus.SUCCESS) {
            int header = Endpoint.DATAGRAM_HEADER_BYTES;
            listener.onDatagram(incoming.at(slot * receiveStride + CACHE_LINE, (int) event.length() - header), event);
        }
        replaceReceive();
        consumedSlot = slot;
    }

    private boolean tryPostGathered(AddressHandle peer, PendingSend message, CompletionFlags flags) {
        listWritten();
        try {
            endpoint.postSendTo(peer, segments, posted, flags);
        } catch (DatException e) {
            // A region closes with its buffer's arena. The datagram counts as lost, and is copied next time.
            message.stopGathering();
            return false;
        }
        message.sendsNeeded = posted + 1;
        return true;
    }

    private void postReceive(int slot) {
        int header = Endpoint.DATAGRAM_HEADER_BYTES;
        endpoint.postReceive(
                receiveBuffers, (long) slot * receiveStride + CACHE_LINE - header, (long) header + mtu, slot);
    }

    private void listWritten() {
        if (outgoing.length() > listed) {
            segments.add(sendBuffers, (long) slotOffset() + listed, (long) outgoing.length() - listed);
            listed = outgoing.length();
        }
    }

    private int slotOffset() {
        return slot(posted) * mtu;
    }

    private int slot(long send) {
        return (int) send & (gathered.length - 1);
    }
}
