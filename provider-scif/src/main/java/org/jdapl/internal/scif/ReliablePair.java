package org.jdapl.internal.scif;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.WorkQueue;
import org.jdapl.internal.common.os.Descriptor;
import org.jspecify.annotations.Nullable;

/** An RC queue pair: the channel that it made for its requests, and the one that its peer made. */
final class ReliablePair implements ScifPair, Link.User {
    /** Offers that may wait for {@link #connect} to say which one is the peer's. */
    private static final int MAX_OFFERS = 8;

    /** A step of a copy takes about a millisecond; a peer that needs this long is paused or dead. */
    private static final long COPY_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long COPY_NAP_NANOS = 20_000;

    final ScifDomain domain;
    final Listener listener;
    final @Nullable ScifSharedQueue shared;

    private final ScifDevice device;
    private final int number;
    private final WorkQueue requests;
    private final WorkQueue receives;
    private final boolean separateQueues;
    private final Queue<Offer> offers = new ArrayDeque<>();
    private @Nullable Terms terms;
    private boolean stopped;

    // Each is changed with the device's monitor and its own queue's lock.
    private volatile @Nullable RequestLane requester;
    private volatile @Nullable ResponderLane responder;

    private record Offer(Link link, int queuePair, Channel channel) {}

    ReliablePair(ScifDomain domain, int number, QueuePairSpec spec) {
        this.domain = domain;
        this.number = number;
        device = domain.device();
        listener = spec.listener();
        shared = (ScifSharedQueue) spec.shared();
        requests = spec.requests();
        receives = spec.receives();
        separateQueues = requests.completionQueue() != receives.completionQueue();
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public void connect(Terms agreed) {
        synchronized (device) {
            if (agreed.duty() == Duty.RECEIVE) {
                terms = agreed;
                takeOffers(agreed);
                return;
            }
            Link link = device.links.to(agreed.peer());
            if (link == null) {
                listener.peerLeft(false);
                return;
            }
            Channel channel =
                    Channel.offer(Channel.Kind.RELIABLE, link, LinkMessage.connect(number, agreed.peerQueuePair()));
            terms = agreed;
            RequestLane lane = new RequestLane(this, requests, link, channel);
            link.add(this);
            lane.queue.add(lane, () -> requester = lane);
            takeOffers(agreed);
        }
    }

    @Override
    public void channelOffered(Link link, LinkMessage offer, @Nullable Descriptor file) {
        if (stopped || responder != null || offer.type() != LinkMessage.CONNECT) {
            return;
        }
        try {
            offers.add(new Offer(link, offer.source(), new Channel(Channel.Kind.RELIABLE, Link.requireFile(file))));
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
        RequestLane lane = requester;
        if (lane != null) {
            lane.submit();
        }
    }

    @Override
    public void submitReceives() {
        ResponderLane lane = responder;
        if (lane != null) {
            lane.receivesPosted();
        }
    }

    @Override
    public void reportAllRequests() {
        RequestLane lane = requester;
        if (lane != null) {
            lane.reportAll();
        }
    }

    @Override
    public void bellArrived() {
        for (Lane lane : new Lane[] {requester, responder}) {
            if (lane != null) {
                lane.ringIfAsked();
            }
        }
        // A nudge may have been due.
        RequestLane lane = requester;
        if (lane != null) {
            lane.queue.lock().run(lane::cooled);
        }
    }

    @Override
    public void linkClosed() {
        RequestLane out = requester;
        ResponderLane in = responder;
        listener.peerLeft((out != null && out.channel.verdict() != Channel.SERVING)
                || (in != null && in.channel.hasRequesterStopped()));
    }

    @Override
    public void stop() {
        synchronized (device) {
            stopped = true;
            // Responder first: a peer in this process may be waiting for it to acknowledge.
            ResponderLane in = responder;
            if (in != null) {
                in.queue.remove(in, () -> {
                    in.finish();
                    responder = null;
                });
                awaitPeersCopy(in);
                release(in);
            }
            RequestLane out = requester;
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
    void helpResponder() {
        ResponderLane lane = responder;
        if (separateQueues && lane != null) {
            lane.help();
        }
    }

    /** A thread that polls only the receive queue may be waiting for the answer to a request that is part way. */
    void helpRequester() {
        RequestLane lane = requester;
        if (separateQueues && lane != null && lane.isMidTransfer()) {
            lane.help();
        }
    }

    /** Leaves to the progress thread what {@link #helpRequester} has been doing. */
    void handOverRequester() {
        RequestLane lane = requester;
        if (separateQueues && lane != null && lane.isMidTransfer()) {
            device.bell.nudge();
        }
    }

    private void takeOffers(Terms agreed) {
        while (!offers.isEmpty()) {
            Offer offer = offers.remove();
            if (responder == null
                    && agreed.duty() != Duty.TRANSMIT
                    && offer.queuePair() == agreed.peerQueuePair()
                    && offer.link().peer().matches(agreed.peer())) {
                ResponderLane lane = new ResponderLane(this, receives, offer.link(), offer.channel());
                offer.link().add(this);
                lane.queue.add(lane, () -> responder = lane);
            } else {
                offer.channel().unmap();
            }
        }
    }

    /** The application may reuse its memory next, so a copy that the peer is in the middle of must end first. */
    private static void awaitPeersCopy(Lane lane) {
        long start = System.nanoTime();
        while (lane.channel.isCopying() && !lane.link.isClosed() && System.nanoTime() - start < COPY_PATIENCE_NANOS) {
            LockSupport.parkNanos(COPY_NAP_NANOS);
        }
    }

    private void release(Lane lane) {
        lane.link.remove(this);
        lane.channel.unmap();
    }
}
