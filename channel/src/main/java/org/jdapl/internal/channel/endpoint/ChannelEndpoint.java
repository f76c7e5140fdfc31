package org.jdapl.internal.channel.endpoint;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.channel.ring.RingRegion;
import org.jdapl.internal.channel.ring.StagedWriter;
import org.jdapl.internal.channel.ring.WindowGrowth;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.core.DatPz;
import org.jdapl.internal.common.core.endpoint.DatEp;
import org.jdapl.internal.common.device.PeerMemory;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * The zone, the endpoint and the {@link RingRegion} of one connection, and every post on them. A post returns false if
 * the queue is full or the endpoint has been closed, and never throws for either.
 */
public final class ChannelEndpoint {
    // The cookies of requests. That of a receive is its index.
    public static final int RING_WRITE = -1;
    public static final int CONTROL = -2;
    public static final int TRANSFER = -3;
    public static final int PROBE = -4;
    private static final int UNREPORTED = -5;
    public static final int COUNTED_SEND = -6;
    public static final int DELIVERY_PROOF = -7;

    public static final int MAX_TRANSFERS = 8;

    /** Doorbells may fill the queue, and have no event when they leave it. A post that they keep out is tried again. */
    public static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Room for each kind of request: there is one control message, one probe and the marks of an exit and a close. */
    private static final int REQUEST_DEPTH = StagedWriter.MAX_WRITES + MAX_TRANSFERS + 5;

    /** On iWARP, also the counted sends, a read behind each write of a transfer, and a proof of delivery. */
    private static final int IWARP_REQUEST_DEPTH = REQUEST_DEPTH + IwarpSender.SLOTS + MAX_TRANSFERS + 1;

    /** Records in a mapped ring take no receives, and each costs heap. Fewer receives never do more than slow a sender. */
    private static final int RECEIVES_IF_MAPPED = 4;

    private static final int RDMA_READS = 4;

    private final NetworkContext context;
    private final ProtectionZone zone;
    private final Endpoint endpoint;
    private final LocalMemoryRegion memory;
    private final RingRegion region;
    private final boolean mapsPeerRegions;
    private final @Nullable IwarpSender iwarpSender;
    private final @Nullable DeliveryProof proof;
    private final AtomicBoolean probing = new AtomicBoolean();
    private volatile @Nullable RemoteRegion peersRegion;

    @GuardedBy("this")
    private final Queue<ChannelControl> outgoing = new ArrayDeque<>(1);

    @GuardedBy("this")
    private boolean sending;

    /** Creates the objects, with their receives posted. */
    public ChannelEndpoint(NetworkContext context) {
        this.context = context;
        AdapterAttributes attributes = context.events().adapter().attributes();
        boolean likelyMapped = !attributes.supports(Capability.OTHER_HOSTS)
                && Locality.HST.name().equals(attributes.named().get("JDAPL_LOCALITY"));
        boolean iwarp = context.isIwarp();
        int receives = likelyMapped ? RECEIVES_IF_MAPPED : iwarp ? IwarpSender.RECEIVES : RingRegion.MAX_RECEIVES;
        int reads = Math.min(iwarp ? MAX_TRANSFERS + 1 : RDMA_READS, attributes.maxRdmaReads());
        zone = context.events().adapter().createProtectionZone();
        try (Rollback rollback = new Rollback()) {
            rollback.add(zone::close);
            endpoint = zone.createEndpoint(EndpointOptions.builder(context.events())
                    .requestDepth(iwarp ? IWARP_REQUEST_DEPTH : REQUEST_DEPTH)
                    .receiveDepth(receives)
                    .maxSegments(1)
                    .rdmaReadsIn(reads)
                    .rdmaReadsOut(reads)
                    .build());
            mapsPeerRegions = endpoint instanceof DatEp ours && ours.mapsPeerRegions();
            ConnectionLimits limits = context.limits();
            int capacity = mapsPeerRegions && limits.mayGrow() ? WindowGrowth.LARGEST : limits.ringSize();
            memory = iwarp
                    ? zone.allocate(
                            RingRegion.RING + capacity,
                            Privilege.LOCAL_WRITE,
                            Privilege.REMOTE_WRITE,
                            Privilege.REMOTE_READ)
                    : zone.allocate(RingRegion.RING + capacity, Privilege.LOCAL_WRITE, Privilege.REMOTE_WRITE);
            region = new RingRegion(memory.view(0, RingRegion.RING + capacity));
            iwarpSender = iwarp ? new IwarpSender(region, this::postCountedSend) : null;
            proof = iwarp ? new DeliveryProof(this::postProof) : null;
            for (int index = 0; index < receives; index++) {
                endpoint.postReceive(memory, RingRegion.receiveOffset(index), RingRegion.CONTROL_BYTES, index);
            }
            rollback.commit();
        }
    }

    public ProtectionZone zone() {
        return zone;
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    public RingRegion region() {
        return region;
    }

    /** Returns what the peer needs to reach {@link #region}. */
    public RemoteRegion remote() {
        return memory.remote();
    }

    public void setPeersRegion(RemoteRegion remote) {
        peersRegion = remote;
    }

    /** Returns null unless the adapter is iWARP. */
    public @Nullable IwarpSender iwarpSender() {
        return iwarpSender;
    }

    public boolean mapsPeerRegions() {
        return mapsPeerRegions;
    }

    /** Returns the peer's region if the peer has shared it, which it does after a {@link #probe}. */
    public @Nullable PeerMemory mapPeersRegion() {
        return ((DatEp) endpoint).mapPeerRegion(peersRegion());
    }

    /** Maps and registers a file, or throws where the region would be a copy of it. */
    public LocalMemoryRegion mapShared(Path file, Privilege... privileges) {
        return zone instanceof DatPz ours ? ours.mapShared(file, privileges) : zone.map(file, privileges);
    }

    /** Returns the control message in a receive, or null if the bytes are too few for one. */
    public @Nullable ChannelControl controlIn(int index, long length) {
        return length < ChannelControl.BYTES
                ? null
                : ChannelControl.readFrom(region.slice(RingRegion.receiveOffset(index), ChannelControl.BYTES));
    }

    public void repostReceive(int index) {
        try {
            endpoint.postReceive(memory, RingRegion.receiveOffset(index), RingRegion.CONTROL_BYTES, index);
            if (iwarpSender != null) {
                iwarpSender.receiveReposted();
            }
        } catch (DatException e) {
            requireClosed(e);
        }
    }

    /** Writes staged records to the same offset of the peer's ring. */
    public boolean postRingWrite(LocalMemoryRegion staging, int offset, int length, int immediateData) {
        try {
            if (iwarpSender != null) {
                return postRingWriteAndNotice(iwarpSender, staging, offset, length, immediateData);
            }
            return endpoint.tryPostRdmaWriteWithImmediate(
                    staging,
                    offset,
                    length,
                    peersRegion(),
                    RingRegion.RING + offset,
                    immediateData,
                    RING_WRITE,
                    CompletionFlags.DEFAULT);
        } catch (DatException e) {
            return requireClosed(e);
        }
    }

    /** Posts an RDMA read or write of an application. Unlike the other posts, this throws after a close. */
    public boolean postTransfer(
            boolean read, LocalMemoryRegion local, long offset, int length, RemoteRegion remote, long remoteOffset) {
        CompletionFlags flags = CompletionFlags.DEFAULT;
        if (!read && proof != null) {
            // The transfer is done only when the peer has the bytes. A retry writes them again, which does no harm.
            return endpoint.tryPostRdmaWrite(
                            local, offset, length, remote, remoteOffset, UNREPORTED, CompletionFlags.SUPPRESS)
                    && postProbeRead(TRANSFER);
        }
        return read
                ? endpoint.tryPostRdmaRead(local, offset, length, remote, remoteOffset, TRANSFER, flags)
                : endpoint.tryPostRdmaWrite(local, offset, length, remote, remoteOffset, TRANSFER, flags);
    }

    /** If the queue is full, an earlier doorbell is still on its way, and serves as well. */
    public void ringDoorbell() {
        try {
            endpoint.tryPostSend(memory, 0, 0, UNREPORTED, CompletionFlags.SUPPRESS);
        } catch (DatException e) {
            requireClosed(e);
        }
    }

    /** Writes a word to no effect, unless the last probe is under way. That fails if the peer is dead. */
    public void probe() {
        if (probing.compareAndSet(false, true) && !postWord(RingRegion.PROBE, PROBE, CompletionFlags.DEFAULT)) {
            probeCompleted();
        }
    }

    public void probeCompleted() {
        probing.set(false);
    }

    /** Tells the peer what the coming disconnect means, by a write that has no event. */
    public void postMark(int mark) {
        region.mark(RingRegion.CLOSED_SOURCE, mark);
        postWord(RingRegion.CLOSED, UNREPORTED, CompletionFlags.SUPPRESS);
    }

    /** Returns a future that completes when the requests that have completed so far have reached the peer. */
    public CompletableFuture<Void> delivered() {
        return proof == null ? Futures.done() : proof.request();
    }

    public void proofCompleted() {
        Objects.requireNonNull(proof).readCompleted();
    }

    public synchronized void send(ChannelControl message) {
        if (iwarpSender != null) {
            iwarpSender.send(message);
        } else {
            outgoing.add(message);
            sendNext();
        }
    }

    /** Returns how many control messages wait for the peer to take earlier ones. */
    public synchronized int queuedControls() {
        return iwarpSender != null ? iwarpSender.queuedControls() : outgoing.size();
    }

    public synchronized void controlSent() {
        sending = false;
        sendNext();
    }

    /** Closes all objects of the zone, and so disconnects. */
    public void close() {
        zone.close();
    }

    private synchronized void sendNext() {
        ChannelControl next = outgoing.peek();
        if (sending || next == null) {
            return;
        }
        next.writeTo(region.slice(RingRegion.OUTGOING_CONTROL, ChannelControl.BYTES));
        try {
            sending = true;
            if (endpoint.tryPostSend(
                    memory, RingRegion.OUTGOING_CONTROL, ChannelControl.BYTES, CONTROL, CompletionFlags.DEFAULT)) {
                outgoing.remove();
            } else {
                context.tasks().runLater(RETRY_NANOS, this::controlSent);
            }
        } catch (DatException e) {
            requireClosed(e);
        }
    }

    private boolean postRingWriteAndNotice(
            IwarpSender sender, LocalMemoryRegion staging, int offset, int length, int credit) {
        boolean posted = length == 0
                || endpoint.tryPostRdmaWrite(
                        staging,
                        offset,
                        length,
                        peersRegion(),
                        RingRegion.RING + offset,
                        UNREPORTED,
                        CompletionFlags.SUPPRESS);
        if (posted) {
            sender.recordsWritten(length, credit);
        }
        return posted;
    }

    private boolean postCountedSend(int offset, int length) {
        try {
            return endpoint.tryPostSend(memory, offset, length, COUNTED_SEND, CompletionFlags.DEFAULT);
        } catch (DatException e) {
            return requireClosed(e);
        }
    }

    private void postProof() {
        try {
            if (!postProbeRead(DELIVERY_PROOF)) {
                context.tasks().runLater(RETRY_NANOS, this::postProof);
            }
        } catch (DatException e) {
            requireClosed(e);
        }
    }

    /** Reads a word that means nothing, since siw mishandles a read of no bytes. */
    private boolean postProbeRead(int cookie) {
        return endpoint.tryPostRdmaRead(
                memory, RingRegion.PROBE, Long.BYTES, peersRegion(), RingRegion.PROBE, cookie, CompletionFlags.DEFAULT);
    }

    private boolean postWord(int target, int cookie, CompletionFlags flags) {
        try {
            return endpoint.tryPostRdmaWrite(
                    memory, RingRegion.CLOSED_SOURCE, Long.BYTES, peersRegion(), target, cookie, flags);
        } catch (DatException e) {
            return requireClosed(e);
        }
    }

    private RemoteRegion peersRegion() {
        return Objects.requireNonNull(peersRegion);
    }

    /** A post races only with the close of the zone or the adapter, which takes the objects one by one. Returns false. */
    private static boolean requireClosed(DatException failure) {
        if (failure.type() != ReturnType.INVALID_HANDLE) {
            throw failure;
        }
        return false;
    }
}
