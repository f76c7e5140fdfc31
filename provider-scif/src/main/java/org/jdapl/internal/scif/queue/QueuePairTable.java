package org.jdapl.internal.scif.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.scif.control.ControlMessage;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.control.ScifContext;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jspecify.annotations.Nullable;

/** This adapter's queue pairs, by number. The table passes each channel that a peer offers to its target. */
public final class QueuePairTable implements PeerSocket.ChannelHandler {
    private static final int FIRST_NUMBER = 2;
    private static final int LAST_NUMBER = 0xff_ffff;
    public static final int MAX_QUEUE_PAIRS = LAST_NUMBER - FIRST_NUMBER;

    private final ScifContext context;

    @GuardedBy("context")
    private final Map<Integer, ScifQueuePair> queuePairs = new HashMap<>();

    /** A random start keeps messages for an earlier holder of this adapter's LID from finding a queue pair. */
    @GuardedBy("context")
    private int previousNumber = ThreadLocalRandom.current().nextInt(FIRST_NUMBER, LAST_NUMBER);

    public QueuePairTable(ScifContext context) {
        this.context = context;
    }

    public QueuePair create(QueuePairContext qpContext, int domainId, QueuePairSpec spec) {
        synchronized (context) {
            do {
                previousNumber = previousNumber == LAST_NUMBER ? FIRST_NUMBER : previousNumber + 1;
            } while (queuePairs.containsKey(previousNumber));
            int number = previousNumber;
            Runnable onClose = () -> remove(number);
            ScifQueuePair qp = spec.type() == ServiceType.RELIABLE
                    ? new RcQueuePair(qpContext, domainId, number, spec, onClose)
                    : new UdQueuePair(context, qpContext.peers().address().gid(), number, spec, onClose);
            queuePairs.put(number, qp);
            return qp;
        }
    }

    public boolean contains(int number) {
        synchronized (context) {
            return queuePairs.containsKey(number);
        }
    }

    @Override
    public void channelOffered(PeerSocket peerSocket, ControlMessage offer, Supplier<FileDescriptor> file) {
        synchronized (context) {
            ScifQueuePair qp = queuePairs.get(offer.targetQueuePair());
            if (offer.type() == ControlMessage.OPEN_UD_CHANNEL && !(qp instanceof UdQueuePair)) {
                refuseDatagrams(file);
            } else if (qp != null) {
                qp.channelOffered(peerSocket, offer, file);
            }
        }
    }

    @Override
    public void channelsDelayed(@Nullable FabricAddress peer, DatException shortage) {
        synchronized (context) {
            queuePairs.values().forEach(qp -> qp.channelsDelayed(peer, shortage));
        }
    }

    /**
     * Tells the sender that nothing will read its ring, so that it counts its datagrams as dropped and does not wait.
     */
    private static void refuseDatagrams(Supplier<FileDescriptor> file) {
        try {
            SharedChannel channel = new SharedChannel(SharedChannel.Kind.DATAGRAM, file.get());
            channel.setResponderStatus(SharedChannel.STOPPED);
            channel.unmap();
        } catch (DatException ignored) {
            // The sender then finds the ring stalled, which is no reason to delay its other channels.
        }
    }

    private void remove(int number) {
        synchronized (context) {
            queuePairs.remove(number);
        }
    }
}
