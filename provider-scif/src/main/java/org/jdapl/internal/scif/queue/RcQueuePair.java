package org.jdapl.internal.scif.queue;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.scif.ScifDevice;
import org.jdapl.internal.scif.ScifProtectionDomain;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jspecify.annotations.Nullable;

/** An RC queue pair: the channel that it made for its requests, and the one that its peer made. */
public final class RcQueuePair implements ScifQueuePair, PeerSocket.Listener {
    /** Offers that may wait for {@link #connect} to say which one is the peer's. */
    private static final int MAX_OFFERS = 8;

    /** A step of a copy takes about a millisecond; a peer that needs this long is paused or dead. */
    private static final long COPY_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long COPY_NAP_NANOS = 20_000;

    final ScifProtectionDomain domain;
    final Listener listener;
    final @Nullable ScifSrq srq;

    private final ScifDevice device;
    private final int number;
    private final WorkQueue requests;
    private final WorkQueue receives;
    private final boolean separateQueues;
    private final Queue<Offer> offers = new ArrayDeque<>();
    private @Nullable ConnectParams terms;
    private boolean stopped;

    // Each is changed with the device's monitor and its own queue's lock.
    private volatile @Nullable Requester requester;
    private volatile @Nullable Responder responder;

    private record Offer(PeerSocket peerSocket, int queuePair, SharedChannel channel) {}

    public RcQueuePair(ScifProtectionDomain domain, int number, QueuePairSpec spec) {
        this.domain = domain;
        this.number = number;
        device = domain.device();
        listener = spec.listener();
        srq = (ScifSrq) spec.srq();
        requests = spec.requests();
        receives = spec.receives();
        separateQueues = requests.completionQueue() != receives.completionQueue();
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public void connect(ConnectParams agreed) {
        synchronized (device) {
            if (agreed.duty() == Duty.RECEIVE) {
                terms = agreed;
                takeOffers(agreed);
                return;
            }
            PeerSocket peerSocket = device.links.to(agreed.peer());
            if (peerSocket == null) {
                listener.peerLeft(false);
                return;
            }
            SharedChannel channel = SharedChannel.offer(
                    SharedChannel.Kind.RELIABLE, peerSocket, ControlMessage.connect(number, agreed.peerQueuePair()));
            terms = agreed;
            Requester end = new Requester(this, requests, peerSocket, channel);
            peerSocket.add(this);
            end.queue.add(end, () -> requester = end);
            takeOffers(agreed);
        }
    }

    @Override
    public void channelOffered(PeerSocket peerSocket, ControlMessage offer, @Nullable FileDescriptor file) {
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
        if (terms != null) {
            takeOffers(terms);
        } else if (offers.size() > MAX_OFFERS) {
            offers.remove().channel().unmap();
        }
    }

    @Override
    public void submitRequests() {
        Requester end = requester;
        if (end != null) {
            end.submit();
        }
    }

    @Override
    public void submitReceives() {
        Responder end = responder;
        if (end != null) {
            end.receivesPosted();
        }
    }

    @Override
    public void reportAllRequests() {
        Requester end = requester;
        if (end != null) {
            end.reportAll();
        }
    }

    @Override
    public void bellArrived() {
        for (ChannelEnd end : new ChannelEnd[] {requester, responder}) {
            if (end != null) {
                end.ringIfRequested();
            }
        }
        // A nudge may have been due.
        Requester end = requester;
        if (end != null) {
            end.queue.lock().run(end::deactivated);
        }
    }

    @Override
    public void linkClosed() {
        Requester out = requester;
        Responder in = responder;
        listener.peerLeft((out != null && out.channel.responderStatus() != SharedChannel.SERVING)
                || (in != null && in.channel.hasRequesterStopped()));
    }

    @Override
    public void stop() {
        synchronized (device) {
            stopped = true;
            // Responder first: a peer in this process may be waiting for it to acknowledge.
            Responder in = responder;
            if (in != null) {
                in.queue.remove(in, () -> {
                    in.finish();
                    responder = null;
                });
                awaitPeersCopy(in);
                release(in);
            }
            Requester out = requester;
            if (out != null) {
                out.queue.remove(out, () -> {
                    out.finish();
                    requester = null;
                });
                release(out);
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
        device.removePair(number);
    }

    /** A thread that polls only the request queue may be waiting for a peer that is waiting for our responder. */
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

    /** Leaves to the progress thread what {@link #tryProgressRequester} has been doing. */
    void handOverRequester() {
        Requester end = requester;
        if (separateQueues && end != null && end.isMidTransfer()) {
            device.doorbellPage.wakeUpProgressThread();
        }
    }

    private void takeOffers(ConnectParams agreed) {
        while (!offers.isEmpty()) {
            Offer offer = offers.remove();
            if (responder == null
                    && agreed.duty() != Duty.TRANSMIT
                    && offer.queuePair() == agreed.peerQueuePair()
                    && offer.peerSocket().peer().matches(agreed.peer())) {
                Responder end = new Responder(this, receives, offer.peerSocket(), offer.channel());
                offer.peerSocket().add(this);
                end.queue.add(end, () -> responder = end);
            } else {
                offer.channel().unmap();
            }
        }
    }

    /** The application may reuse its memory next, so a copy that the peer is in the middle of must end first. */
    private static void awaitPeersCopy(ChannelEnd end) {
        long start = System.nanoTime();
        while (end.channel.isCopying()
                && !end.peerSocket.isClosed()
                && System.nanoTime() - start < COPY_PATIENCE_NANOS) {
            LockSupport.parkNanos(COPY_NAP_NANOS);
        }
    }

    private void release(ChannelEnd end) {
        end.peerSocket.remove(this);
        end.channel.unmap();
    }
}
