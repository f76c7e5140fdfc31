package org.jdapl.internal.scif.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jdapl.internal.common.concurrent.QueueLock;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.shm.SharedChannel;

/** A UD queue pair. It has one {@link UdSender}, and one {@link UdReceiver} for each channel that leads to it. */
final class UdQueuePair implements ScifQueuePair {
    private final ScifContext context;
    private final Gid gid;
    private final int number;
    private final QueuePairSpec spec;
    private final QueueLock receiveLock;
    private final Runnable onClose;
    private final UdSender sender;

    @GuardedBy("context")
    private final Set<UdReceiver> receivers = new HashSet<>();

    private volatile boolean stopped;

    UdQueuePair(ScifContext context, Gid gid, int number, QueuePairSpec spec, Runnable onClose) {
        this.context = context;
        this.gid = gid;
        this.number = number;
        this.spec = spec;
        this.onClose = onClose;
        receiveLock = spec.receives().completionQueue().lock();
        sender = new UdSender(context.timer(), spec.requests(), spec.qKey(), number);
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public void connect(ConnectParams params) {
        throw new IllegalStateException("a datagram queue pair has no single peer");
    }

    @Override
    public void channelOffered(PeerSocket peerSocket, ControlMessage offer, Supplier<FileDescriptor> file) {
        if (offer.type() != ControlMessage.OPEN_UD_CHANNEL) {
            return;
        }
        synchronized (context) {
            SharedChannel channel = new SharedChannel(SharedChannel.Kind.DATAGRAM, file.get());
            UdReceiver receiver = new UdReceiver(this, spec, peerSocket, offer.source(), channel, gid);
            receivers.add(receiver);
            peerSocket.addInboundChannel(offer.source(), receiver);
            receiver.attach(() -> {});
        }
    }

    @Override
    public void submitRequests() {
        sender.submit();
    }

    @Override
    public void submitReceives() {
        assert receiveLock.isHeldByCurrentThread();
    }

    @Override
    public void reportAllRequests() {
        // A send is reported as soon as it is in a ring, but the send queue may be full of sends that wait for room.
        sender.submit();
    }

    @Override
    public boolean awaitBlockedSend() {
        return sender.awaitBlockedSend();
    }

    @Override
    public void stop() {
        sender.stop();
        // The receivers stay, since their peers would never know to create new channels.
        stopped = true;
        receiveLock.awaitCurrentHolder();
    }

    @Override
    public CompletableFuture<Void> stopped() {
        return sender.stopped();
    }

    @Override
    public void restart() {
        stopped = false;
        sender.restart();
    }

    @Override
    public void close() {
        synchronized (context) {
            List.copyOf(receivers).forEach(UdReceiver::close);
            onClose.run();
        }
    }

    boolean isStopped() {
        return stopped;
    }

    void remove(UdReceiver receiver) {
        synchronized (context) {
            receivers.remove(receiver);
        }
    }
}
