package org.jdapl.internal.scif;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.WorkQueue;
import org.jdapl.internal.common.device.WorkRequest;
import org.jdapl.internal.common.os.Descriptor;
import org.jspecify.annotations.Nullable;

/** A UD queue pair. It sends into the ring of each request's route, and has a lane for each route that leads here. */
final class DatagramPair implements ScifPair {
    private final ScifDevice device;
    private final int number;
    private final QueuePairSpec spec;
    private final SegmentCursor cursor = new SegmentCursor();
    private final Set<DatagramLane> lanes = new HashSet<>();
    private volatile boolean stopped;

    DatagramPair(ScifDevice device, int number, QueuePairSpec spec) {
        this.device = device;
        this.number = number;
        this.spec = spec;
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public void connect(Terms terms) {
        throw new IllegalStateException("a datagram queue pair has no single peer");
    }

    @Override
    public void channelOffered(Link link, LinkMessage offer, @Nullable Descriptor file) {
        if (offer.type() == LinkMessage.OPEN_ROUTE) {
            Channel channel = new Channel(Channel.Kind.DATAGRAM, Link.requireFile(file));
            DatagramLane lane = new DatagramLane(
                    this, spec, link, offer.source(), channel, device.address().gid());
            lanes.add(lane);
            link.addRoute(offer.source(), lane);
            lane.queue.add(lane, () -> {});
        }
    }

    @Override
    public void submitRequests() {
        WorkQueue requests = spec.requests();
        while (!stopped && requests.finished() < requests.posted() && !requests.hasFailed()) {
            WorkRequest request = requests.get(requests.finished());
            if (request.length() > ScifDevice.MTU) {
                requests.fail(CompletionStatus.LOCAL_LENGTH);
            } else if (request.route() instanceof DatagramRoute route
                    && !route.send(request, cursor, spec.datagramKey(), number)) {
                requests.fail(CompletionStatus.LOCAL_PROTECTION);
            } else {
                requests.finishRequest();
            }
        }
    }

    @Override
    public void submitReceives() {}

    @Override
    public void reportAllRequests() {}

    @Override
    public void stop() {
        synchronized (device) {
            stopped = true;
            spec.requests().completionQueue().lock().passThrough();
            // The lanes stay, since their senders would never know to make new ones.
            spec.receives().completionQueue().lock().passThrough();
        }
    }

    @Override
    public void restart() {
        stopped = false;
    }

    @Override
    public void close() {
        synchronized (device) {
            List.copyOf(lanes).forEach(DatagramLane::close);
            device.removePair(number);
        }
    }

    boolean isStopped() {
        return stopped;
    }

    void forget(DatagramLane lane) {
        lanes.remove(lane);
    }
}
