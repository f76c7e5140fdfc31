package org.jdapl.internal.scif.control;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.scif.ScifDevice;
import org.jspecify.annotations.Nullable;

/** This adapter's address, and its sockets to other adapters. Guarded by the device. */
public final class PeerSockets {
    /** InfiniBand's last unicast LID. */
    private static final int MAX_LID = 0xbfff;

    private static final int LID_ATTEMPTS = 1000;

    public final FabricAddress address;

    private final ScifDevice device;
    private final SocketNamespace rendezvous;
    private final FileDescriptor bellFile;
    private final SocketNamespace.Door door;
    private final Set<PeerSocket> all = new LinkedHashSet<>();

    public PeerSockets(ScifDevice device, SocketNamespace rendezvous, FileDescriptor bellFile) {
        this.device = device;
        this.rendezvous = rendezvous;
        this.bellFile = bellFile;
        SocketNamespace.Door opened = null;
        int lid = 0;
        for (int attempt = 0; opened == null; attempt++) {
            if (attempt == LID_ATTEMPTS) {
                throw new DatException(
                        ReturnType.INSUFFICIENT_RESOURCES, "nearly all " + MAX_LID + " LIDs of scif0 are taken");
            }
            lid = ThreadLocalRandom.current().nextInt(1, MAX_LID + 1);
            opened = rendezvous.open(SocketNamespace.adapterName(lid));
        }
        door = opened;
        address = new FabricAddress(
                lid, new Gid(Gid.LINK_LOCAL_PREFIX, ThreadLocalRandom.current().nextLong()));
        door.serve(device, socket -> start(socket, PeerSocket.STRANGER));
    }

    /** Returns a link to an adapter, dialling if need be. If it is not there, reports that and returns null. */
    public @Nullable PeerSocket to(FabricAddress peer) {
        for (PeerSocket peerSocket : all) {
            if (peerSocket.peer().matches(peer)) {
                return peerSocket;
            }
        }
        ControlSocket socket = rendezvous.dial(SocketNamespace.adapterName(peer.lid()));
        if (socket == null) {
            device.context.listener().peerLost(peer);
            return null;
        }
        return start(socket, peer);
    }

    /** Two adapters that dial each other at once have two links, and the peer is lost when both have been read out. */
    void closed(PeerSocket peerSocket) {
        all.remove(peerSocket);
        FabricAddress peer = peerSocket.peer();
        if (!peer.equals(PeerSocket.STRANGER)
                && all.stream().noneMatch(other -> other.peer().matches(peer))) {
            device.context.listener().peerLost(peer);
        }
    }

    public void close() {
        synchronized (device) {
            door.close(device);
            List.copyOf(all).forEach(PeerSocket::close);
        }
    }

    private PeerSocket start(ControlSocket socket, FabricAddress peer) {
        PeerSocket peerSocket = new PeerSocket(device, socket, peer);
        try (Rollback rollback = new Rollback()) {
            rollback.add(peerSocket::close);
            all.add(peerSocket);
            device.poller.add(socket.number(), peerSocket::onReady);
            peerSocket.send(ControlMessage.open(address), bellFile);
            rollback.commit();
        }
        return peerSocket;
    }
}
