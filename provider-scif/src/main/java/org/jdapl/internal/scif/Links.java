package org.jdapl.internal.scif;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.device.Gid;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.Undo;
import org.jspecify.annotations.Nullable;

/** This adapter's address, and its sockets to other adapters. Guarded by the device. */
final class Links {
    /** InfiniBand's last unicast LID. */
    private static final int MAX_LID = 0xbfff;

    private static final int LID_ATTEMPTS = 1000;

    final FabricAddress address;

    private final ScifDevice device;
    private final Rendezvous rendezvous;
    private final Descriptor bellFile;
    private final Rendezvous.Door door;
    private final Set<Link> all = new LinkedHashSet<>();

    Links(ScifDevice device, Rendezvous rendezvous, Descriptor bellFile) {
        this.device = device;
        this.rendezvous = rendezvous;
        this.bellFile = bellFile;
        Rendezvous.Door opened = null;
        int lid = 0;
        for (int attempt = 0; opened == null; attempt++) {
            if (attempt == LID_ATTEMPTS) {
                throw new DatException(
                        ReturnType.INSUFFICIENT_RESOURCES, "nearly all " + MAX_LID + " LIDs of scif0 are taken");
            }
            lid = ThreadLocalRandom.current().nextInt(1, MAX_LID + 1);
            opened = rendezvous.open(Rendezvous.adapterName(lid));
        }
        door = opened;
        address = new FabricAddress(
                lid, new Gid(Gid.LINK_LOCAL_PREFIX, ThreadLocalRandom.current().nextLong()));
        door.serve(device, socket -> start(socket, Link.STRANGER));
    }

    /** Returns a link to an adapter, dialling if need be. If it is not there, reports that and returns null. */
    @Nullable
    Link to(FabricAddress peer) {
        for (Link link : all) {
            if (link.peer().matches(peer)) {
                return link;
            }
        }
        UnixSocket socket = rendezvous.dial(Rendezvous.adapterName(peer.lid()));
        if (socket == null) {
            device.context.listener().peerLost(peer);
            return null;
        }
        return start(socket, peer);
    }

    /** Two adapters that dial each other at once have two links, and the peer is lost when both have been read out. */
    void closed(Link link) {
        all.remove(link);
        FabricAddress peer = link.peer();
        if (!peer.equals(Link.STRANGER)
                && all.stream().noneMatch(other -> other.peer().matches(peer))) {
            device.context.listener().peerLost(peer);
        }
    }

    void close() {
        synchronized (device) {
            door.close(device);
            List.copyOf(all).forEach(Link::close);
        }
    }

    private Link start(UnixSocket socket, FabricAddress peer) {
        Link link = new Link(device, socket, peer);
        try (Undo undo = new Undo()) {
            undo.add(link::close);
            all.add(link);
            device.poller.add(socket.number(), link::onReady);
            link.send(LinkMessage.hello(address), bellFile);
            undo.commit();
        }
        return link;
    }
}
