package org.jdapl.internal.scif.control;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.scif.ScifDevice;
import org.jdapl.internal.scif.queue.ScifQueuePair;
import org.jdapl.internal.scif.queue.UdReceiver;
import org.jdapl.internal.scif.shm.ChannelDoorbell;
import org.jdapl.internal.scif.shm.DoorbellPage;
import org.jdapl.internal.scif.shm.KeyTable;
import org.jdapl.internal.scif.shm.PeerMapping;
import org.jspecify.annotations.Nullable;

/**
 * A socket to another adapter, and the memory of that adapter that has come over it. Its end is the only sign of a peer's
 * death. The device guards it, but for {@link #region}, {@link #ring}, {@link #ringIfRequested} and {@link #wakeUpProgressThread}.
 */
public final class PeerSocket {
    /** The peer of a link whose caller has not said who it is. */
    static final FabricAddress STRANGER = new FabricAddress(-1, Gid.UNKNOWN);

    private static final int MESSAGES_PER_TURN = 64;

    /** Something with a channel to the peer. It hears with the device's monitor. */
    public interface Listener {
        /** The peer's bell has come, so that it can be rung for what was written before. */
        void bellArrived();

        void linkClosed();
    }

    private final ScifDevice device;
    private final ControlSocket socket;
    private final KeyTable<PeerMapping> regions = new KeyTable<>();
    private final Set<Listener> users = new LinkedHashSet<>();
    private final Map<Integer, UdReceiver> routesIn = new HashMap<>();

    /** What the socket has had no room for. A paused peer is only slow. */
    private final Queue<ControlSocket.Packet> backlog = new ArrayDeque<>();

    private volatile @Nullable DoorbellPage doorbellPage;
    private FabricAddress peer;
    private int lastRouteId;
    private boolean closed;

    PeerSocket(ScifDevice device, ControlSocket socket, FabricAddress peer) {
        this.device = device;
        this.socket = socket;
        this.peer = peer;
    }

    public static FileDescriptor requireFile(@Nullable FileDescriptor file) {
        if (file == null) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "a peer's memory file did not arrive; this process may be out of descriptors (ulimit -n)");
        }
        return file;
    }

    public FabricAddress peer() {
        return peer;
    }

    public boolean isClosed() {
        return closed;
    }

    /** With a queue lock: returns the shared region in a key's slot, whose key the caller compares. */
    public @Nullable PeerMapping region(int key) {
        return regions.get(key);
    }

    /** Rings the peer's bell if it has left a token at an address. See {@link ChannelDoorbell}. */
    public void ringIfRequested(long tokenAddress) {
        if (ChannelDoorbell.isWakeUpRequested(tokenAddress)) {
            ring(tokenAddress);
        }
    }

    /** Wakes the peer's progress thread, and tells whether that was possible. */
    public boolean wakeUpProgressThread() {
        DoorbellPage peerBell = doorbellPage;
        if (peerBell != null) {
            peerBell.wakeUpProgressThread();
        }
        return peerBell != null;
    }

    public void add(Listener user) {
        users.add(user);
    }

    public void remove(Listener user) {
        users.remove(user);
    }

    public int newRouteId() {
        return ++lastRouteId;
    }

    public void addRoute(int id, UdReceiver end) {
        closeRoute(id);
        routesIn.put(id, end);
    }

    public void removeRoute(int id) {
        routesIn.remove(id);
    }

    /** Sends without waiting. The caller keeps its file. */
    public void send(ControlMessage message, @Nullable FileDescriptor file) {
        if (!closed && (!backlog.isEmpty() || !trySend(message, file))) {
            backlog.add(new ControlSocket.Packet(message, file == null ? null : file.duplicate()));
            device.poller.select(socket.number(), true, true);
        }
    }

    void onReady() {
        synchronized (device) {
            try {
                sendBacklog();
                receive();
            } catch (DatException e) {
                drop(e);
            }
        }
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        device.poller.remove(socket.number());
        socket.close();
        backlog.forEach(ControlSocket.Packet::close);
        backlog.clear();
        // The peer's last datagrams say why it left, so they are reported first.
        List.copyOf(routesIn.values()).forEach(UdReceiver::close);
        List.copyOf(users).forEach(Listener::linkClosed);
        DoorbellPage peerBell = doorbellPage;
        doorbellPage = null;
        List<PeerMapping> srq = regions.clear();
        device.awaitDataPath();
        srq.forEach(PeerMapping::unmap);
        if (peerBell != null) {
            peerBell.unmap();
        }
        device.links.closed(this);
    }

    /** After a step and a fence: takes the token at an address, if there is one, and rings the peer's bell with it. */
    public void ring(long tokenAddress) {
        DoorbellPage peerBell = doorbellPage;
        long token = peerBell == null ? 0 : ChannelDoorbell.takeWakeUpRequest(tokenAddress);
        if (peerBell != null && token != 0) {
            peerBell.ring(token);
        }
    }

    /** Tells whether the message is dealt with, which it also is if the peer has gone. */
    private boolean trySend(ControlMessage message, @Nullable FileDescriptor file) {
        int errno = socket.send(message, file);
        if (errno != 0 && errno != Errno.EAGAIN && errno != Errno.EPIPE && errno != Errno.ECONNRESET) {
            DatException failure = Errno.failure(errno, "send to it");
            device.poller.execute(() -> drop(failure));
        }
        return errno != Errno.EAGAIN;
    }

    private void drop(DatException cause) {
        synchronized (device) {
            if (!closed) {
                device.context.log().warn("dropped the scif0 peer at " + peer + ": " + cause.getMessage());
                close();
            }
        }
    }

    private void sendBacklog() {
        while (!backlog.isEmpty()
                && trySend(backlog.element().message(), backlog.element().file())) {
            backlog.remove().close();
            if (backlog.isEmpty()) {
                device.poller.select(socket.number(), true, false);
            }
        }
    }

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

    private void handle(ControlMessage message, @Nullable FileDescriptor file) {
        message.requireOurVersion();
        if ((message.type() == ControlMessage.OPEN) != (doorbellPage == null)) {
            throw new DatException(ReturnType.INTERNAL_ERROR, "it did not introduce itself once, at the start");
        }
        switch (message.type()) {
            case ControlMessage.OPEN -> meet(message.sender(), new DoorbellPage(requireFile(file)));
            case ControlMessage.CONNECT, ControlMessage.OPEN_UD_CHANNEL -> {
                ScifQueuePair qp = device.qp(message.targetQueuePair());
                if (qp != null) {
                    qp.channelOffered(this, message, file);
                }
            }
            case ControlMessage.CLOSE_UD_CHANNEL -> closeRoute(message.source());
            case ControlMessage.GRANT -> acceptGrant(message, file);
            case ControlMessage.REVOKE -> {
                PeerMapping region = regions.get(message.key());
                if (region != null && region.key == message.key()) {
                    replaceRegion(message.key(), null);
                }
            }
            default -> {} // Room for later releases to add messages.
        }
    }

    private void meet(FabricAddress sender, DoorbellPage peerBell) {
        if (!peer.equals(STRANGER) && !peer.matches(sender)) {
            // The LID has passed to another adapter, which must not get the channels meant for the old one.
            peerBell.unmap();
            close();
            return;
        }
        peer = sender;
        doorbellPage = peerBell;
        users.forEach(Listener::bellArrived);
    }

    private void closeRoute(int id) {
        UdReceiver end = routesIn.get(id);
        if (end != null) {
            end.close();
        }
    }

    private void acceptGrant(ControlMessage grant, @Nullable FileDescriptor file) {
        try {
            replaceRegion(grant.key(), new PeerMapping(grant, requireFile(file)));
        } catch (DatException e) {
            device.context.log().warn("RDMA to a region of " + peer + " stays on the slow path: " + e.getMessage());
        }
    }

    private void replaceRegion(int key, @Nullable PeerMapping region) {
        PeerMapping old = regions.set(key, region);
        if (old != null) {
            device.awaitDataPath();
            old.unmap();
        }
    }
}
