package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.io.SeqpacketChannel;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.HeldLocks;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.shm.ChannelDoorbell;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jdapl.internal.scif.shm.KeyTable;
import org.jdapl.internal.scif.shm.PeerMapping;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jspecify.annotations.Nullable;

/**
 * The socket to another adapter, and the mappings of that adapter's memory that have come over it. The end of this
 * socket is the only sign that the peer has died. The methods that the data path uses do not take the device monitor.
 */
public final class PeerSocket {
    /** The address of a connecting peer that has not sent its first message yet. */
    static final FabricAddress UNKNOWN_PEER = new FabricAddress(-1, Gid.UNKNOWN);

    private static final int MESSAGES_PER_TURN = 64;

    /** The owner of a channel to the peer. Its methods are called under the device monitor. */
    public interface Listener {
        /** The peer's doorbell page has arrived, so the peer can now be woken up for earlier publishes. */
        void doorbellPageArrived();

        void socketClosed();
    }

    /** Takes the channels that peers create. It is called under the device monitor. */
    public interface ChannelHandler {
        /** Takes a channel, whose file is null if it could not be received. The caller closes the file. */
        void channelOffered(PeerSocket peerSocket, ControlMessage offer, @Nullable FileDescriptor file);
    }

    /** The receiving end of a datagram channel, which lasts until the peer closes either the channel or the socket. */
    public interface InboundChannel {
        /** Called under the device monitor. It must call {@link PeerSocket#removeInboundChannel}. */
        void close();
    }

    private final ScifContext context;
    private final ChannelHandler channelHandler;
    private final Consumer<PeerSocket> onClosed;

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

    @GuardedBy("context")
    private boolean closed;

    // The data path reads these two. They change under the device monitor, and unmapping waits for a grace period.
    private final KeyTable<PeerMapping> regions = new KeyTable<>();
    private volatile @Nullable DoorbellPage doorbellPage;

    PeerSocket(
            ScifContext context,
            ControlSocket socket,
            FabricAddress peer,
            ChannelHandler channelHandler,
            Consumer<PeerSocket> onClosed) {
        this.context = context;
        this.socket = socket;
        this.peer = peer;
        this.channelHandler = channelHandler;
        this.onClosed = onClosed;
        output = socket.newChannel(context.loop(), failure -> context.loop().execute(() -> drop(failure)));
    }

    public static FileDescriptor requireFile(@Nullable FileDescriptor file) {
        if (file == null) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "a peer's memory file did not arrive; this process may be out of descriptors (ulimit -n)");
        }
        return file;
    }

    /** Returns the peer's region in the slot of a key. The caller compares the whole key. */
    public @Nullable PeerMapping region(int key) {
        assert !HeldLocks.none() : "only a queue lock keeps the region mapped";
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
        synchronized (context) {
            return closed;
        }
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

    /** Sends a message without waiting. The caller keeps its file. */
    public void send(ControlMessage message, @Nullable FileDescriptor file) {
        synchronized (context) {
            if (!closed) {
                output.send(message.bytes(), file);
            }
        }
    }

    void onReady() {
        synchronized (context) {
            try {
                output.flush();
                receive();
            } catch (DatException e) {
                drop(e);
            }
        }
    }

    void close() {
        synchronized (context) {
            if (closed) {
                return;
            }
            closed = true;
            output.close();
            // The peer's last datagrams say why it left, so they are reported first.
            List.copyOf(inboundChannels.values()).forEach(InboundChannel::close);
            List.copyOf(listeners).forEach(Listener::socketClosed);
            DoorbellPage page = doorbellPage;
            doorbellPage = null;
            List<PeerMapping> mappings = regions.clear();
            context.awaitGracePeriod();
            mappings.forEach(PeerMapping::unmap);
            if (page != null) {
                page.unmap();
            }
            onClosed.accept(this);
        }
    }

    private boolean keepsPageMapped() {
        return !HeldLocks.none() || Thread.holdsLock(context);
    }

    private void drop(DatException cause) {
        synchronized (context) {
            if (!closed) {
                context.log().warn("dropped the scif0 peer at " + peer + ": " + cause.getMessage());
                close();
            }
        }
    }

    @GuardedBy("context")
    private void receive() {
        for (int count = 0; count < MESSAGES_PER_TURN && !closed; count++) {
            try (ControlSocket.Packet packet = socket.receive()) {
                if (packet == null) {
                    if (socket.hasEnded()) {
                        close();
                    }
                    return;
                }
                handle(packet.message(), packet.file());
            }
        }
    }

    @GuardedBy("context")
    private void handle(ControlMessage message, @Nullable FileDescriptor file) {
        message.requireOurVersion();
        if ((message.type() == ControlMessage.OPEN) != (doorbellPage == null)) {
            throw new DatException(ReturnType.INTERNAL_ERROR, "protocol error: OPEN must be sent first, and only once");
        }
        switch (message.type()) {
            case ControlMessage.OPEN -> handleOpen(message.sender(), new DoorbellPage(requireFile(file)));
            case ControlMessage.CONNECT, ControlMessage.OPEN_UD_CHANNEL ->
                channelHandler.channelOffered(this, message, file);
            case ControlMessage.CLOSE_UD_CHANNEL -> closeInboundChannel(message.source());
            case ControlMessage.GRANT -> handleGrant(message, file);
            case ControlMessage.REVOKE -> {
                PeerMapping region = regions.get(message.key());
                if (region != null && region.key() == message.key()) {
                    replaceRegion(message.key(), null);
                }
            }
            default -> {} // Unknown types are ignored, so that later releases can add messages.
        }
    }

    @GuardedBy("context")
    private void handleOpen(FabricAddress sender, DoorbellPage page) {
        if (!peer.equals(UNKNOWN_PEER) && !peer.matches(sender)) {
            // The LID has passed to another adapter, which must not get the channels meant for the old one.
            page.unmap();
            close();
            return;
        }
        peer = sender;
        doorbellPage = page;
        listeners.forEach(Listener::doorbellPageArrived);
    }

    @GuardedBy("context")
    private void closeInboundChannel(int id) {
        InboundChannel channel = inboundChannels.get(id);
        if (channel != null) {
            channel.close();
        }
    }

    @GuardedBy("context")
    private void handleGrant(ControlMessage grant, @Nullable FileDescriptor file) {
        try {
            replaceRegion(
                    grant.key(),
                    new PeerMapping(
                            grant.key(),
                            grant.domainId(),
                            grant.rights(),
                            grant.regionAddress(),
                            grant.regionLength(),
                            requireFile(file)));
        } catch (DatException e) {
            context.log().warn("RDMA to a region of " + peer + " stays on the slow path: " + e.getMessage());
        }
    }

    @GuardedBy("context")
    private void replaceRegion(int key, @Nullable PeerMapping region) {
        PeerMapping old = regions.set(key, region);
        if (old != null) {
            context.awaitGracePeriod();
            old.unmap();
        }
    }
}
