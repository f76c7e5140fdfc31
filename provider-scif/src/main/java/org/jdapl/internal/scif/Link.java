package org.jdapl.internal.scif;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.device.Gid;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Errno;
import org.jspecify.annotations.Nullable;

/**
 * A socket to another adapter, and the memory of that adapter that has come over it. Its end is the only sign of a peer's
 * death. The device guards it, but for {@link #region}, {@link #ring}, {@link #ringIfAsked} and {@link #nudge}.
 */
final class Link {
    /** The peer of a link whose caller has not said who it is. */
    static final FabricAddress STRANGER = new FabricAddress(-1, Gid.UNKNOWN);

    private static final int MESSAGES_PER_TURN = 64;

    /** Something with a channel to the peer. It hears with the device's monitor. */
    interface User {
        /** The peer's bell has come, so that it can be rung for what was written before. */
        void bellArrived();

        void linkClosed();
    }

    private final ScifDevice device;
    private final UnixSocket socket;
    private final KeyTable<PeerRegion> regions = new KeyTable<>();
    private final Set<User> users = new LinkedHashSet<>();
    private final Map<Integer, DatagramLane> routesIn = new HashMap<>();

    /** What the socket has had no room for. A paused peer is only slow. */
    private final Queue<UnixSocket.Packet> backlog = new ArrayDeque<>();

    private volatile @Nullable Bell bell;
    private FabricAddress peer;
    private int lastRouteId;
    private boolean closed;

    Link(ScifDevice device, UnixSocket socket, FabricAddress peer) {
        this.device = device;
        this.socket = socket;
        this.peer = peer;
    }

    static Descriptor requireFile(@Nullable Descriptor file) {
        if (file == null) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "a peer's memory file did not arrive; this process may be out of descriptors (ulimit -n)");
        }
        return file;
    }

    FabricAddress peer() {
        return peer;
    }

    boolean isClosed() {
        return closed;
    }

    /** With a queue lock: returns the shared region in a key's slot, whose key the caller compares. */
    @Nullable
    PeerRegion region(int key) {
        return regions.get(key);
    }

    /** Rings the peer's bell if it has left a token at an address. See {@link Doorbell}. */
    void ringIfAsked(long tokenAddress) {
        if (Doorbell.isAsked(tokenAddress)) {
            ring(tokenAddress);
        }
    }

    /** Wakes the peer's progress thread, and tells whether that was possible. */
    boolean nudge() {
        Bell peerBell = bell;
        if (peerBell != null) {
            peerBell.nudge();
        }
        return peerBell != null;
    }

    void add(User user) {
        users.add(user);
    }

    void remove(User user) {
        users.remove(user);
    }

    int newRouteId() {
        return ++lastRouteId;
    }

    void addRoute(int id, DatagramLane lane) {
        closeRoute(id);
        routesIn.put(id, lane);
    }

    void removeRoute(int id) {
        routesIn.remove(id);
    }

    /** Sends without waiting. The caller keeps its file. */
    void send(LinkMessage message, @Nullable Descriptor file) {
        if (!closed && (!backlog.isEmpty() || !trySend(message, file))) {
            backlog.add(new UnixSocket.Packet(message, file == null ? null : file.duplicate()));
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
        backlog.forEach(UnixSocket.Packet::close);
        backlog.clear();
        // The peer's last datagrams say why it left, so they are reported first.
        List.copyOf(routesIn.values()).forEach(DatagramLane::close);
        List.copyOf(users).forEach(User::linkClosed);
        Bell peerBell = bell;
        bell = null;
        List<PeerRegion> shared = regions.clear();
        device.awaitDataPath();
        shared.forEach(PeerRegion::unmap);
        if (peerBell != null) {
            peerBell.unmap();
        }
        device.links.closed(this);
    }

    /** After a step and a fence: takes the token at an address, if there is one, and rings the peer's bell with it. */
    void ring(long tokenAddress) {
        Bell peerBell = bell;
        long token = peerBell == null ? 0 : Doorbell.take(tokenAddress);
        if (peerBell != null && token != 0) {
            peerBell.ring(token);
        }
    }

    /** Tells whether the message is dealt with, which it also is if the peer has gone. */
    private boolean trySend(LinkMessage message, @Nullable Descriptor file) {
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
            try (UnixSocket.Packet packet = socket.receive()) {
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

    private void handle(LinkMessage message, @Nullable Descriptor file) {
        message.requireOurVersion();
        if ((message.type() == LinkMessage.HELLO) != (bell == null)) {
            throw new DatException(ReturnType.INTERNAL_ERROR, "it did not introduce itself once, at the start");
        }
        switch (message.type()) {
            case LinkMessage.HELLO -> meet(message.sender(), new Bell(requireFile(file)));
            case LinkMessage.CONNECT, LinkMessage.OPEN_ROUTE -> {
                ScifPair pair = device.pair(message.targetQueuePair());
                if (pair != null) {
                    pair.channelOffered(this, message, file);
                }
            }
            case LinkMessage.CLOSE_ROUTE -> closeRoute(message.source());
            case LinkMessage.GRANT -> acceptGrant(message, file);
            case LinkMessage.REVOKE -> {
                PeerRegion region = regions.get(message.key());
                if (region != null && region.key == message.key()) {
                    replaceRegion(message.key(), null);
                }
            }
            default -> {} // Room for later releases to add messages.
        }
    }

    private void meet(FabricAddress sender, Bell peerBell) {
        if (!peer.equals(STRANGER) && !peer.matches(sender)) {
            // The LID has passed to another adapter, which must not get the channels meant for the old one.
            peerBell.unmap();
            close();
            return;
        }
        peer = sender;
        bell = peerBell;
        users.forEach(User::bellArrived);
    }

    private void closeRoute(int id) {
        DatagramLane lane = routesIn.get(id);
        if (lane != null) {
            lane.close();
        }
    }

    private void acceptGrant(LinkMessage grant, @Nullable Descriptor file) {
        try {
            replaceRegion(grant.key(), new PeerRegion(grant, requireFile(file)));
        } catch (DatException e) {
            device.context.log().warn("RDMA to a region of " + peer + " stays on the slow path: " + e.getMessage());
        }
    }

    private void replaceRegion(int key, @Nullable PeerRegion region) {
        PeerRegion old = regions.set(key, region);
        if (old != null) {
            device.awaitDataPath();
            old.unmap();
        }
    }
}
