package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.io.SeqpacketChannel;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.shm.ChannelDoorbell;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jdapl.internal.scif.shm.PeerMapping;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jspecify.annotations.Nullable;

/**
 * The socket to another adapter, and the mappings of that adapter's memory that have come over it. The end of this
 * socket is the only sign that the peer has died. The methods that the data path uses do not take the device monitor.
 *
 * <p>A message whose file cannot be received or mapped for a shortage stays in the socket, and is tried again. The
 * channels that exist go on meanwhile, since they do not need the socket.
 */
public final class PeerSocket {
    /** The address of a connecting peer that has not sent its first message yet. */
    static final FabricAddress UNKNOWN_PEER = new FabricAddress(-1, Gid.UNKNOWN);

    private static final int MESSAGES_PER_TURN = 64;
    private static final int FIRST_RETRY_MILLIS = 5;
    private static final int LONGEST_RETRY_MILLIS = 250;

    /** The owner of a channel to the peer. Its methods are called under the device monitor. */
    public interface Listener {
        /** The peer's doorbell page has arrived, so the peer can now be woken up for earlier publishes. */
        void doorbellPageArrived();

        /** The fault says why this side has dropped the peer. It is null if the socket has simply ended. */
        void socketClosed(@Nullable String fault);
    }

    /** Takes the channels that peers create. It is called under the device monitor. */
    public interface ChannelHandler {
        /**
         * Takes a channel, whose file the caller closes. If this method throws {@code INSUFFICIENT_RESOURCES}, as the
         * supplier may, it must have had no effect, and the offer is made again later.
         */
        void channelOffered(PeerSocket peerSocket, ControlMessage offer, Supplier<FileDescriptor> file);

        /**
         * Is told again and again while a shortage keeps this adapter from taking channels.
         *
         * @param peer whose channels are delayed, or null if that is not known
         */
        default void channelsDelayed(@Nullable FabricAddress peer, DatException shortage) {}
    }

    /** Grants a region again, if the peer was given it before. It is called under the device monitor. */
    public interface GrantHandler {
        void grantAgain(PeerSocket peerSocket, int key);
    }

    /** The receiving end of a datagram channel, which lasts until the peer closes either the channel or the socket. */
    public interface InboundChannel {
        /** Called under the device monitor. It must call {@link PeerSocket#removeInboundChannel}. */
        void close();
    }

    private final ScifContext context;
    private final ChannelHandler channelHandler;
    private final GrantHandler grantHandler;
    private final BiConsumer<PeerSocket, @Nullable String> onClosed;

    @GuardedBy("context")
    private final ControlSocket socket;

    /** Queues the messages for which the socket has no room, so that a paused peer is merely slow. */
    @GuardedBy("context")
    private final SeqpacketChannel output;

    @GuardedBy("context")
    private final Set<Listener> listeners = new LinkedHashSet<>();

    @GuardedBy("context")
    private final Map<Integer, InboundChannel> inboundChannels = new HashMap<>();

    @GuardedBy("context")
    private FabricAddress peer;

    @GuardedBy("context")
    private int lastChannelId;

    /** Whether a shortage keeps the next message in the socket. */
    @GuardedBy("context")
    private boolean delayed;

    @GuardedBy("context")
    private boolean retrying;

    /** Whether the next message has been handled, and only has to be taken out of the socket. */
    @GuardedBy("context")
    private boolean handled;

    // The data path reads these three. They change under the device monitor, and unmapping waits for a grace period.
    private final PeerRegions regions;
    private volatile @Nullable DoorbellPage doorbellPage;
    private volatile boolean closed;

    PeerSocket(
            ScifContext context,
            ControlSocket socket,
            FabricAddress peer,
            ChannelHandler channelHandler,
            GrantHandler grantHandler,
            BiConsumer<PeerSocket, @Nullable String> onClosed) {
        this.context = context;
        this.socket = socket;
        this.peer = peer;
        this.channelHandler = channelHandler;
        this.grantHandler = grantHandler;
        this.onClosed = onClosed;
        output = socket.newChannel(context.loop(), failure -> context.loop().execute(() -> drop(failure)));
        regions = new PeerRegions(context, message -> send(message, null));
    }

    /** Returns the peer's region in the slot of a key. The caller compares the whole key. */
    public @Nullable PeerMapping region(int key) {
        assert keepsPageMapped() : "only a queue lock or the device monitor keeps the region mapped";
        return regions.get(key);
    }

    /** Fences, and wakes up the peer if it has stored a wake-up request at an address. See {@link ChannelDoorbell}. */
    public void ringIfRequested(long requestAddress) {
        if (ChannelDoorbell.isWakeUpRequested(requestAddress)) {
            ring(requestAddress);
        }
    }

    /** Takes the wake-up request at an address, if any, and rings the peer's doorbell. The caller has fenced. */
    public void ring(long requestAddress) {
        assert keepsPageMapped();
        DoorbellPage page = doorbellPage;
        long request = page == null ? 0 : ChannelDoorbell.takeWakeUpRequest(requestAddress);
        if (page != null && request != 0) {
            page.ring(request);
        }
    }

    /** Wakes up the peer's progress thread. Returns false if the peer's doorbell page is not mapped. */
    public boolean wakeUpProgressThread() {
        assert keepsPageMapped();
        DoorbellPage page = doorbellPage;
        if (page != null) {
            page.wakeUpProgressThread();
        }
        return page != null;
    }

    public FabricAddress peer() {
        synchronized (context) {
            return peer;
        }
    }

    public boolean isClosed() {
        return closed;
    }

    public void addListener(Listener listener) {
        synchronized (context) {
            listeners.add(listener);
        }
    }

    public void removeListener(Listener listener) {
        synchronized (context) {
            listeners.remove(listener);
        }
    }

    /** Returns the number for a new datagram channel to the peer. */
    public int newChannelId() {
        synchronized (context) {
            return ++lastChannelId;
        }
    }

    /** Adds a datagram channel from the peer, and closes any earlier channel with the same number. */
    public void addInboundChannel(int id, InboundChannel channel) {
        synchronized (context) {
            closeInboundChannel(id);
            inboundChannels.put(id, channel);
        }
    }

    public void removeInboundChannel(int id) {
        synchronized (context) {
            inboundChannels.remove(id);
        }
    }

    /** Creates a channel, and sends its file to the peer with a message. */
    public SharedChannel offerChannel(SharedChannel.Kind kind, ControlMessage offer) {
        try (FileDescriptor file = SharedChannel.createFile(kind);
                Rollback rollback = new Rollback()) {
            SharedChannel channel = new SharedChannel(kind, file);
            rollback.add(channel::unmap);
            send(offer, file);
            rollback.commit();
            return channel;
        }
    }

    /**
     * Sends a message without waiting. The caller keeps its file, and only a message with a file can be refused for a
     * shortage.
     */
    public void send(ControlMessage message, @Nullable FileDescriptor file) {
        synchronized (context) {
            if (!closed) {
                output.send(message.bytes(), file);
            }
        }
    }

    /** Tells whether a message still waits for room in the socket. */
    public boolean isQueued(ControlMessage message) {
        synchronized (context) {
            return output.isQueued(message.bytes());
        }
    }

    /**
     * Takes back a message that still waits for room in the socket, and tells whether it did. A stopped peer would
     * otherwise keep the files of closed objects open here.
     */
    public boolean withdraw(ControlMessage message) {
        synchronized (context) {
            return !closed && output.withdraw(message.bytes());
        }
    }

    /**
     * Sends the first message. If its file cannot be passed now, the side that connects is refused, and the other
     * waits.
     */
    void sendOpen(ControlMessage open, FileDescriptor doorbellFile) {
        synchronized (context) {
            // The peer can ring from now on, before it has told its features.
            context.setMarksQueues(this, false);
            try {
                output.send(open.bytes(), doorbellFile);
            } catch (DatException e) {
                if (!peer.equals(UNKNOWN_PEER)) {
                    throw e;
                }
                output.send(new SeqpacketSocket.Packet(open.bytes(), doorbellFile.duplicate()));
            }
        }
    }

    void onReady() {
        synchronized (context) {
            try {
                output.flush();
                receive();
                regions.unmapRemoved();
            } catch (DatException e) {
                drop(e);
            }
        }
    }

    /** @param fault why this side drops the peer, or null if the socket or this adapter has simply ended */
    void close(@Nullable String fault) {
        synchronized (context) {
            if (closed) {
                return;
            }
            closed = true;
            context.setMarksQueues(this, true);
            output.close();
            // The peer's last datagrams say why it left, so they are reported first.
            List.copyOf(inboundChannels.values()).forEach(InboundChannel::close);
            List.copyOf(listeners).forEach(listener -> listener.socketClosed(fault));
            DoorbellPage page = doorbellPage;
            doorbellPage = null;
            regions.close();
            if (page != null) {
                page.unmap();
            }
            onClosed.accept(this, fault);
        }
    }

    private boolean keepsPageMapped() {
        return !HeldLocks.none() || Thread.holdsLock(context);
    }

    private void drop(DatException cause) {
        synchronized (context) {
            if (!closed) {
                context.log().warn("dropped the scif0 peer at " + peer + ": " + cause.getMessage());
                close("this side has dropped the peer: " + cause.getMessage());
            }
        }
    }

    @GuardedBy("context")
    private void receive() {
        for (int count = 0; count < MESSAGES_PER_TURN && !closed; count++) {
            try (ControlSocket.Packet packet = socket.peek()) {
                if (packet == null) {
                    if (socket.hasEnded()) {
                        close(
                                socket.isMalformed()
                                        ? "the peer has sent a packet that is not a valid scif0 message"
                                        : null);
                    }
                    return;
                }
                if (!handled && !tryHandle(packet)) {
                    return;
                }
            }
            handled = !closed && !socket.skip();
        }
    }

    /** Returns false if the message has to stay in the socket. */
    @GuardedBy("context")
    private boolean tryHandle(ControlSocket.Packet packet) {
        // After an error of any other kind, the message must not come again.
        handled = true;
        try {
            handle(packet);
        } catch (DatException e) {
            if (e.type() != ReturnType.INSUFFICIENT_RESOURCES) {
                throw e;
            }
            handled = false;
            if (socket.hasHungUp()) {
                close(null);
            } else {
                delay(e);
            }
            return false;
        }
        if (delayed && !closed) {
            delayed = false;
            context.loop().select(socket.number(), true, output.backlog() > 0);
        }
        return true;
    }

    /** Epoll would report the message again at once. It still reports the end of the socket. */
    @GuardedBy("context")
    private void delay(DatException shortage) {
        context.loop().select(socket.number(), false, false);
        if (!delayed) {
            delayed = true;
            context.log()
                    .warn("new shared-memory channels from a scif0 peer have to wait until resources are free: "
                            + shortage.getMessage());
        }
        if (!retrying) {
            retrying = true;
            context.timer().repeat(FIRST_RETRY_MILLIS, LONGEST_RETRY_MILLIS, this::retry);
        }
        regions.removeClosed();
        channelHandler.channelsDelayed(peer.equals(UNKNOWN_PEER) ? null : peer, shortage);
    }

    private boolean retry() {
        synchronized (context) {
            if (delayed && !closed) {
                Log.runLoggingFailure(this::onReady);
            }
            retrying = delayed && !closed;
            return !retrying;
        }
    }

    @GuardedBy("context")
    private void handle(ControlSocket.Packet packet) {
        ControlMessage message = packet.message();
        message.requireOurVersion();
        if ((message.type() == ControlMessage.OPEN) != (doorbellPage == null)) {
            throw new DatException(ReturnType.INTERNAL_ERROR, "protocol error: OPEN must be sent first, and only once");
        }
        switch (message.type()) {
            case ControlMessage.OPEN ->
                context.channelThrottle().attempt(() -> handleOpen(message, new DoorbellPage(packet.requireFile())));
            case ControlMessage.CONNECT, ControlMessage.OPEN_UD_CHANNEL ->
                context.channelThrottle()
                        .attempt(() -> channelHandler.channelOffered(this, message, packet::requireFile));
            case ControlMessage.EXTEND -> channelHandler.channelOffered(this, message, packet::requireFile);
            case ControlMessage.CLOSE_UD_CHANNEL -> closeInboundChannel(message.source());
            case ControlMessage.GRANT -> regions.grant(packet, peer);
            case ControlMessage.REVOKE -> regions.revoke(message.key());
            case ControlMessage.GRANT_AGAIN -> grantHandler.grantAgain(this, message.key());
            default -> {} // Unknown types are ignored, so that later releases can add messages.
        }
    }

    private void handleOpen(ControlMessage open, DoorbellPage page) {
        FabricAddress sender = open.sender();
        synchronized (context) {
            if (!peer.equals(UNKNOWN_PEER) && !peer.matches(sender)) {
                // The LID has passed to another adapter, which must not get the channels meant for the old one.
                page.unmap();
                close("the peer's LID (its scif0 address) has passed to another adapter");
                return;
            }
            peer = sender;
            doorbellPage = page;
            if (open.senderMarksQueues()) {
                context.setMarksQueues(this, true);
            }
            listeners.forEach(Listener::doorbellPageArrived);
        }
    }

    @GuardedBy("context")
    private void closeInboundChannel(int id) {
        InboundChannel channel = inboundChannels.get(id);
        if (channel != null) {
            channel.close();
        }
    }
}
