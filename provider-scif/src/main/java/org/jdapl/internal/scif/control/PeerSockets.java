package org.jdapl.internal.scif.control;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/** This adapter's address, the socket that listens at that address, and the sockets to other adapters. */
public final class PeerSockets {
    /** InfiniBand's last unicast LID. */
    private static final int MAX_LID = 0xbfff;

    private static final int LID_ATTEMPTS = 1000;

    private final ScifContext context;
    private final SocketNamespace namespace;
    private final FileDescriptor doorbellFile;
    private final PeerSocket.ChannelHandler channelHandler;
    private final PeerSocket.GrantHandler grantHandler;
    private final BiConsumer<FabricAddress, String> onPeerLost;
    private final FabricAddress address;
    private final NamedListener listener;

    @GuardedBy("context")
    private final Set<PeerSocket> sockets = new LinkedHashSet<>();

    /**
     * Takes a random LID that is free, and starts to accept peers.
     *
     * @param doorbellFile the file of this adapter's doorbell page, which each peer is sent
     */
    public PeerSockets(
            ScifContext context,
            SocketNamespace namespace,
            FileDescriptor doorbellFile,
            PeerSocket.ChannelHandler channelHandler,
            PeerSocket.GrantHandler grantHandler,
            BiConsumer<FabricAddress, String> onPeerLost) {
        this.grantHandler = grantHandler;
        this.context = context;
        this.namespace = namespace;
        this.doorbellFile = doorbellFile;
        this.channelHandler = channelHandler;
        this.onPeerLost = onPeerLost;
        // The monitor keeps the loop from accepting a peer before the address is set.
        synchronized (context) {
            NamedListener opened = null;
            int lid = 0;
            for (int attempt = 0; opened == null; attempt++) {
                if (attempt == LID_ATTEMPTS) {
                    throw new DatException(
                            ReturnType.INSUFFICIENT_RESOURCES,
                            "nearly all " + MAX_LID
                                    + " LIDs (adapter addresses) of scif0 are taken; close some adapters");
                }
                lid = ThreadLocalRandom.current().nextInt(1, MAX_LID + 1);
                NamedListener candidate = new NamedListener(
                        context,
                        namespace,
                        SocketNamespace.adapterName(lid),
                        this::accept,
                        shortage -> channelHandler.channelsDelayed(null, shortage));
                opened = candidate.tryListen() ? candidate : null;
            }
            listener = opened;
            address = new FabricAddress(
                    lid,
                    new Gid(Gid.LINK_LOCAL_PREFIX, ThreadLocalRandom.current().nextLong()));
        }
    }

    public FabricAddress address() {
        return address;
    }

    /**
     * Returns the socket to an adapter, connecting if need be. If the adapter is gone, reports that and returns null.
     */
    public @Nullable PeerSocket to(FabricAddress peer) {
        synchronized (context) {
            for (PeerSocket peerSocket : sockets) {
                if (peerSocket.peer().matches(peer)) {
                    return peerSocket;
                }
            }
            ControlSocket socket = namespace.connect(SocketNamespace.adapterName(peer.lid()));
            if (socket == null) {
                onPeerLost.accept(peer, describeAbsence(peer));
                return null;
            }
            return start(socket, peer);
        }
    }

    /** Says why {@link #to} has returned null. */
    public String describeAbsence(FabricAddress peer) {
        return "no scif0 adapter has the LID " + peer.lid() + " " + namespace.describe();
    }

    public void close() {
        synchronized (context) {
            listener.close();
            List.copyOf(sockets).forEach(peerSocket -> peerSocket.close(null));
        }
        context.unmapper().close();
    }

    private void accept(ControlSocket socket) {
        synchronized (context) {
            start(socket, PeerSocket.UNKNOWN_PEER);
        }
    }

    @GuardedBy("context")
    private PeerSocket start(ControlSocket socket, FabricAddress peer) {
        PeerSocket peerSocket = new PeerSocket(context, socket, peer, channelHandler, grantHandler, this::closed);
        try (Rollback rollback = new Rollback()) {
            rollback.add(() -> peerSocket.close(null));
            context.loop().add(socket.number(), peerSocket::onReady);
            peerSocket.sendOpen(ControlMessage.open(address), doorbellFile);
            sockets.add(peerSocket);
            rollback.commit();
        }
        return peerSocket;
    }

    /** Two adapters that connect to each other at once have two sockets. The peer is lost only when both have ended. */
    private void closed(PeerSocket peerSocket, @Nullable String fault) {
        synchronized (context) {
            FabricAddress peer = peerSocket.peer();
            // A socket that could not be started says nothing about the peer.
            if (sockets.remove(peerSocket)
                    && !peer.equals(PeerSocket.UNKNOWN_PEER)
                    && sockets.stream().noneMatch(other -> other.peer().matches(peer))) {
                onPeerLost.accept(
                        peer, fault == null ? "the peer's adapter has closed, or its process has ended" : fault);
            }
        }
    }
}
