package org.jdapl.internal.scif.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.PeerMemory;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.shm.AccessFlags;
import org.jdapl.internal.scif.shm.BulkExtension;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jdapl.internal.scif.shm.PeerMapping;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jspecify.annotations.Nullable;

/**
 * An RC queue pair: a {@link Requester} on the channel that it created, and a {@link Responder} on its peer's channel.
 */
final class RcQueuePair implements ScifQueuePair, PeerSocket.Listener {
    /** The most offered channels that may wait for {@link #connect} to say which one is the peer's. */
    private static final int MAX_OFFERS = 8;

    /** One step of a direct copy takes about a millisecond, so a peer that needs this long is paused or dead. */
    private static final long COPY_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final int LONGEST_COPY_CHECK_MILLIS = 16;

    /** How long a new connection waits for the peer's channel while a shortage here may be what delays it. */
    private static final long SHORTAGE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final QueuePairContext qpContext;
    private final ScifContext context;
    private final DoorbellPage doorbellPage;
    private final int domainId;
    private final int number;
    private final QueuePairSpec spec;
    private final Listener listener;
    private final Runnable onClose;
    private final boolean separateQueues;
    private final CompletableFuture<Void> stopFinished = new CompletableFuture<>();

    @GuardedBy("context")
    private final Queue<Offer> offers = new ArrayDeque<>();

    @GuardedBy("context")
    private @Nullable ConnectParams connectParams;

    @GuardedBy("context")
    private boolean stopped;

    @GuardedBy("context")
    private long connectedAt;

    /** Whether this queue pair has reported that it cannot get the peer's channel. */
    @GuardedBy("context")
    private boolean gaveUp;

    @GuardedBy("context")
    private final List<ControlMessage> ownOffers = new ArrayList<>(2);

    /** The extension of the peer's ring. */
    @GuardedBy("context")
    private @Nullable BulkExtension peersExtension;

    // Each of these changes under both the device monitor and the lock of its own completion queue.
    private volatile @Nullable Requester requester;
    private volatile @Nullable Responder responder;

    private record Offer(PeerSocket peerSocket, int queuePair, SharedChannel channel) {}

    RcQueuePair(QueuePairContext qpContext, int domainId, int number, QueuePairSpec spec, Runnable onClose) {
        this.qpContext = qpContext;
        this.domainId = domainId;
        this.number = number;
        this.spec = spec;
        this.onClose = onClose;
        context = qpContext.context();
        doorbellPage = context.doorbellPage();
        listener = spec.listener();
        separateQueues = spec.requests().completionQueue() != spec.receives().completionQueue();
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public void connect(ConnectParams params) {
        synchronized (context) {
            connectedAt = System.nanoTime();
            if (params.duty() == Duty.RECEIVE) {
                connectParams = params;
                takeOffers(params);
                return;
            }
            PeerSocket peerSocket = qpContext.peers().to(params.peer());
            if (peerSocket == null) {
                listener.peerUnreachable(qpContext.peers().describeAbsence(params.peer()));
                return;
            }
            ControlMessage offer = ControlMessage.connect(number, params.peerQueuePair());
            SharedChannel channel = peerSocket.offerChannel(SharedChannel.Kind.RELIABLE, offer);
            ownOffers.add(offer);
            connectParams = params;
            Requester end = new Requester(this, qpContext, spec.requests(), peerSocket, channel);
            peerSocket.addListener(this);
            end.attach(() -> requester = end);
            takeOffers(params);
        }
    }

    @Override
    public void channelOffered(PeerSocket peerSocket, ControlMessage offer, Supplier<FileDescriptor> file) {
        synchronized (context) {
            if (offer.type() == ControlMessage.EXTEND) {
                takeExtension(peerSocket, offer, file);
            }
            if (stopped || gaveUp || responder != null || offer.type() != ControlMessage.CONNECT) {
                return;
            }
            try {
                offers.add(new Offer(
                        peerSocket, offer.source(), new SharedChannel(SharedChannel.Kind.RELIABLE, file.get())));
            } catch (DatException e) {
                if (e.type() == ReturnType.INSUFFICIENT_RESOURCES) {
                    throw e;
                }
                listener.broken("the peer's shared-memory channel is unusable: " + e.getMessage());
            }
            if (connectParams != null) {
                takeOffers(connectParams);
            } else if (offers.size() > MAX_OFFERS) {
                offers.remove().channel().unmap();
            }
        }
    }

    /**
     * Without the peer's channel the connection has never carried the peer's requests, which must not wait for ever.
     */
    @Override
    public void channelsDelayed(@Nullable FabricAddress peer, DatException shortage) {
        synchronized (context) {
            if (responder == null
                    && connectParams != null
                    && connectParams.duty() != Duty.TRANSMIT
                    && !stopped
                    && !gaveUp
                    && (peer == null || peer.matches(connectParams.peer()))
                    && System.nanoTime() - connectedAt >= SHORTAGE_TIMEOUT_NANOS) {
                gaveUp = true;
                listener.broken("this side cannot map the peer's shared-memory channel: " + shortage.getMessage());
            }
        }
    }

    @Override
    public boolean waitsForPeersReceive() {
        assert holdsRequestLock();
        Requester end = requester;
        return end != null && end.waitsForPeersReceive();
    }

    @Override
    public void submitRequests() {
        assert holdsRequestLock();
        Requester end = requester;
        if (end != null) {
            end.submit();
        }
    }

    @Override
    public boolean trySend(Registration memory, long address, int length, boolean suppressed) {
        assert holdsRequestLock();
        Requester end = requester;
        return end != null && end.trySend(memory, address, length, suppressed);
    }

    @Override
    public boolean transfersAtOnce() {
        return true;
    }

    @Override
    public boolean tryTransfer(WorkRequest request) {
        assert holdsRequestLock();
        Requester end = requester;
        return end != null && end.tryTransfer(request);
    }

    @Override
    public boolean mapsPeerRegions() {
        return true;
    }

    @Override
    public @Nullable PeerMemory mapPeerRegion(int key, long address, int length) {
        // The monitor keeps the channel and the peer's regions mapped.
        synchronized (context) {
            Requester end = requester;
            PeerMapping region = end == null ? null : end.peerSocket.region(key);
            return end != null
                            && region != null
                            && region.allows(
                                    key,
                                    end.channel.responderDomain(),
                                    AccessFlags.neededBy(Operation.RDMA_WRITE),
                                    address,
                                    length)
                    ? region.lend(address, length)
                    : null;
        }
    }

    @Override
    public void submitReceives() {
        assert holdsReceiveLock();
        Responder end = responder;
        if (end != null) {
            end.receivesPosted();
        }
    }

    @Override
    public void reportAllRequests() {
        assert holdsRequestLock();
        Requester end = requester;
        if (end != null) {
            end.reportAll();
        }
    }

    @Override
    public void doorbellPageArrived() {
        assert Thread.holdsLock(context);
        for (ChannelEnd end : new ChannelEnd[] {requester, responder}) {
            if (end != null) {
                end.ringIfRequested();
            }
        }
        // The requester may have tried to wake up the peer's progress thread before that was possible.
        Requester end = requester;
        if (end != null) {
            end.lock().run(end::wakeUpPeerIfAwaited);
        }
    }

    @Override
    public void socketClosed(@Nullable String fault) {
        assert Thread.holdsLock(context);
        Requester out = requester;
        Responder in = responder;
        boolean orderly = (out != null && out.hasPeerStopped()) || (in != null && in.hasPeerStopped());
        if (fault == null || orderly) {
            listener.peerLeft(orderly);
        } else {
            listener.peerUnreachable(fault);
        }
    }

    @Override
    public void stop() {
        Responder in;
        synchronized (context) {
            if (stopped) {
                return;
            }
            stopped = true;
            // The responder goes first, because a peer in this process may be waiting for its acknowledgement.
            in = responder;
            if (in != null) {
                in.detach(() -> {
                    in.finish();
                    responder = null;
                });
                in.peerSocket.removeListener(this);
            }
            if (peersExtension != null) {
                peersExtension.unmap();
            }
            Requester out = requester;
            if (out != null) {
                out.detach(() -> {
                    out.finish();
                    requester = null;
                });
                out.peerSocket.removeListener(this);
                ownOffers.forEach(out.peerSocket::withdraw);
                out.growth().close();
                out.channel.unmap();
            }
            while (!offers.isEmpty()) {
                offers.remove().channel().unmap();
            }
        }
        long start = System.nanoTime();
        if (!tryFinishStop(in, start)) {
            context.timer().repeat(1, LONGEST_COPY_CHECK_MILLIS, () -> tryFinishStop(in, start));
        }
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return stopFinished;
    }

    @Override
    public void restart() {
        throw new IllegalStateException("only a datagram queue pair can be restarted");
    }

    @Override
    public void close() {
        onClose.run();
    }

    /** Creates an extension for the requester's ring, and sends it to the peer. This runs on the socket thread. */
    void offerExtension() {
        synchronized (context) {
            Requester out = requester;
            if (out == null || connectParams == null) {
                return;
            }
            try (FileDescriptor file = BulkExtension.createFile();
                    Rollback rollback = new Rollback()) {
                BulkExtension extension = new BulkExtension(file, true);
                rollback.add(extension::unmap);
                ControlMessage offer = ControlMessage.extend(number, connectParams.peerQueuePair());
                out.peerSocket.send(offer, file);
                rollback.commit();
                ownOffers.add(offer);
                out.lock().run(() -> out.growth().setExtension(extension));
            } catch (DatException shortage) {
                // The ring keeps its built-in bulk area.
            }
        }
    }

    /** A thread that polls only the request queue may be waiting for a peer that is waiting for this responder. */
    void tryProgressResponder() {
        Responder end = responder;
        if (separateQueues && end != null) {
            end.tryProgress();
        }
    }

    /** A thread that polls only the receive queue may be waiting for the answer to a request that is part way. */
    void tryProgressRequester() {
        Requester end = requester;
        if (separateQueues && end != null && end.isMidTransfer()) {
            end.tryProgress();
        }
    }

    /** Leaves to the progress thread the work that {@link #tryProgressRequester} has been doing. */
    void handOverRequester() {
        Requester end = requester;
        if (separateQueues && end != null && end.isMidTransfer()) {
            doorbellPage.wakeUpProgressThread();
        }
    }

    /** The application may reuse its memory next, so a direct copy that the peer has begun must end first. */
    private boolean tryFinishStop(@Nullable Responder in, long start) {
        if (in != null) {
            if (in.isPeerCopying() && System.nanoTime() - start < COPY_TIMEOUT_NANOS) {
                return false;
            }
            in.channel.unmap();
        }
        stopFinished.complete(null);
        return true;
    }

    @GuardedBy("context")
    private void takeExtension(PeerSocket peerSocket, ControlMessage offer, Supplier<FileDescriptor> file) {
        Responder in = responder;
        if (in == null
                || in.peerSocket != peerSocket
                || peersExtension != null
                || offer.source() != Objects.requireNonNull(connectParams).peerQueuePair()) {
            return;
        }
        try {
            BulkExtension extension = new BulkExtension(file.get(), false);
            peersExtension = extension;
            in.lock().run(() -> in.setExtension(extension));
        } catch (DatException shortage) {
            // The peer does not use an extension that this side has not announced.
        }
    }

    @GuardedBy("context")
    private void takeOffers(ConnectParams params) {
        while (!offers.isEmpty()) {
            Offer offer = offers.remove();
            if (responder == null
                    && params.duty() != Duty.TRANSMIT
                    && offer.queuePair() == params.peerQueuePair()
                    && offer.peerSocket().peer().matches(params.peer())) {
                Responder end = new Responder(this, qpContext, domainId, spec, offer.peerSocket(), offer.channel());
                offer.peerSocket().addListener(this);
                end.attach(() -> responder = end);
            } else {
                offer.channel().unmap();
            }
        }
    }

    private boolean holdsRequestLock() {
        return spec.requests().completionQueue().lock().isHeldByCurrentThread();
    }

    private boolean holdsReceiveLock() {
        return spec.receives().completionQueue().lock().isHeldByCurrentThread();
    }
}
