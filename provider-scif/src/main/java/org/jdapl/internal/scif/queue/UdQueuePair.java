package org.jdapl.internal.scif.queue;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.scif.ScifDevice;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.memory.SegmentCursor;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jspecify.annotations.Nullable;

/** A UD queue pair. It sends into the ring of each request's route, and has a lane for each route that leads here. */
public final class UdQueuePair implements ScifQueuePair {
    private final ScifDevice device;
    private final int number;
    private final QueuePairSpec spec;
    private final SegmentCursor cursor = new SegmentCursor();
    private final Set<UdReceiver> lanes = new HashSet<>();
    private volatile boolean stopped;

    public UdQueuePair(ScifDevice device, int number, QueuePairSpec spec) {
        this.device = device;
        this.number = number;
        this.spec = spec;
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public void connect(ConnectParams terms) {
        throw new IllegalStateException("a datagram queue pair has no single peer");
    }

    @Override
    public void channelOffered(PeerSocket peerSocket, ControlMessage offer, @Nullable FileDescriptor file) {
        if (offer.type() == ControlMessage.OPEN_UD_CHANNEL) {
            SharedChannel channel = new SharedChannel(SharedChannel.Kind.DATAGRAM, PeerSocket.requireFile(file));
            UdReceiver end = new UdReceiver(
                    this,
                    spec,
                    peerSocket,
                    offer.source(),
                    channel,
                    device.address().gid());
            lanes.add(end);
            peerSocket.addRoute(offer.source(), end);
            end.queue.add(end, () -> {});
        }
    }

    @Override
    public void submitRequests() {
        WorkQueue requests = spec.requests();
        while (!stopped && requests.finished() < requests.posted() && !requests.hasFailed()) {
            WorkRequest request = requests.get(requests.finished());
            if (request.length() > ScifDevice.MTU) {
                requests.fail(CompletionStatus.LOCAL_LENGTH);
            } else if (request.addressHandle() instanceof ScifAddressHandle route
                    && !route.send(request, cursor, spec.qKey(), number)) {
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
            spec.requests().completionQueue().lock().awaitCurrentHolder();
            // The lanes stay, since their senders would never know to make new ones.
            spec.receives().completionQueue().lock().awaitCurrentHolder();
        }
    }

    @Override
    public void restart() {
        stopped = false;
    }

    @Override
    public void close() {
        synchronized (device) {
            List.copyOf(lanes).forEach(UdReceiver::close);
            device.removePair(number);
        }
    }

    boolean isStopped() {
        return stopped;
    }

    void forget(UdReceiver end) {
        lanes.remove(end);
    }
}
