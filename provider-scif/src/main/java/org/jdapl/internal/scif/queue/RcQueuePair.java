package org.jdapl.internal.scif.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.shm.DoorbellPage;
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

    private final QueuePairContext qpContext;
    private final ScifContext context;
    private final DoorbellPage doorbellPage;
    private final int domainId;
    private final int number;
    private final QueuePairSpec spec;
    private final Listener listener;
    private final Runnable onClose;
    private final boolean separateQueues;

    @GuardedBy("context")
    private final Queue<Offer> offers = new ArrayDeque<>();

    @GuardedBy("context")
    private @Nullable ConnectParams connectParams;

    @GuardedBy("context")
    private boolean stopped;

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
            if (params.duty() == Duty.RECEIVE) {
                connectParams = params;
                takeOffers(params);
                return;
            }
            PeerSocket peerSocket = qpContext.peers().to(params.peer());
            if (peerSocket == null) {
                listener.peerLeft(false);
                return;
            }
            SharedChannel channel = peerSocket.offerChannel(
                    SharedChannel.Kind.RELIABLE, ControlMessage.connect(number, params.peerQueuePair()));
            connectParams = params;
            Requester end = new Requester(this, spec.requests(), peerSocket, channel);
            peerSocket.addListener(this);
            end.attach(() -> requester = end);
            takeOffers(params);
        }
    }

    @Override
    public void channelOffered(PeerSocket peerSocket, ControlMessage offer, @Nullable FileDescriptor file) {
        synchronized (context) {
            if (stopped || responder != null || offer.type() != ControlMessage.CONNECT) {
                return;
            }
            try {
                offers.add(new Offer(
                        peerSocket,
                        offer.source(),
                        new SharedChannel(SharedChannel.Kind.RELIABLE, PeerSocket.requireFile(file))));
            } catch (DatException e) {
                listener.broken("the peer's channel is unusable: " + e.getMessage());
            }
            if (connectParams != null) {
                takeOffers(connectParams);
            } else if (offers.size() > MAX_OFFERS) {
                offers.remove().channel().unmap();
            }
        }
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
    public void socketClosed() {
        assert Thread.holdsLock(context);
        Requester out = requester;
        Responder in = responder;
        listener.peerLeft((out != null && out.hasPeerStopped()) || (in != null && in.hasPeerStopped()));
    }

    @Override
    public void stop() {
        synchronized (context) {
            stopped = true;
            // The responder goes first, because a peer in this process may be waiting for its acknowledgement.
            Responder in = responder;
            if (in != null) {
                in.detach(() -> {
                    in.finish();
                    responder = null;
                });
                // The application may reuse its memory next, so a direct copy that the peer has begun must end first.
                Backoff.until(() -> !in.isPeerCopying(), COPY_TIMEOUT_NANOS);
                in.release(this);
            }
            Requester out = requester;
            if (out != null) {
                out.detach(() -> {
                    out.finish();
                    requester = null;
                });
                out.release(this);
            }
            while (!offers.isEmpty()) {
                offers.remove().channel().unmap();
            }
        }
    }

    @Override
    public void restart() {
        throw new IllegalStateException("only a datagram queue pair can be restarted");
    }

    @Override
    public void close() {
        onClose.run();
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
