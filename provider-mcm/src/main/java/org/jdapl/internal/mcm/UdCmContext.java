package org.jdapl.internal.mcm;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.Negotiation;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.cm.wire.CmSocket;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/** What the connections of one adapter share: the socket, the codec, the settings and the counters. */
final class UdCmContext {
    private static final int MAX_ADDRESSES = 16;

    private final Device device;
    private final Scheduler scheduler;
    private final Log log;
    private final Locality locality;
    private final UdCmSettings settings;
    private final CmCodec codec;
    private final CmSocket socket;
    private final CMcmPeers cPeers;

    /** The addresses that peers may have been given, newest first. A RoCE port's GID changes with its IP address. */
    private final Deque<QueuePairAddress> addresses = new ArrayDeque<>();

    // A later process can have the same address and ports, so ids must not start at the same number.
    private int lastId = ThreadLocalRandom.current().nextInt();

    private long retransmissions;
    private long duplicates;

    UdCmContext(CmContext adapter, UdCmSettings settings, CmCodec codec, CmSocket socket) {
        device = adapter.device();
        scheduler = adapter.scheduler();
        log = adapter.log();
        locality = adapter.locality();
        this.settings = settings;
        this.codec = codec;
        this.socket = socket;
        cPeers = new CMcmPeers(codec, device.attributes());
    }

    /** Returns the address at which peers reach this CM now. */
    QueuePairAddress address() {
        return remember(device.address());
    }

    /** Returns the address of this CM that a peer is most likely to reach. */
    QueuePairAddress addressToward(CmPeer peer) {
        return remember(device.addressToward(peer.cmQp().port()));
    }

    private QueuePairAddress remember(FabricAddress port) {
        assert holdsControlLock();
        QueuePairAddress current = new QueuePairAddress(port, socket.queuePair());
        addresses.remove(current);
        addresses.addFirst(current);
        if (addresses.size() > MAX_ADDRESSES) {
            addresses.removeLast();
        }
        return current;
    }

    /** Returns the address by which the sender of a message knows this side, and from which it expects the answer. */
    QueuePairAddress addressIn(UdCmMessage message) {
        return findOwnAddress(message).orElseThrow();
    }

    /**
     * Tells whether a REQ counts as new although an ended connection had its key. Each REQ of a process of C's mcm has the
     * same id, and takes the port of the last endpoint that the process freed, so nothing tells it from a duplicate.
     */
    boolean isNewDespiteKey(UdCmMessage request) {
        return codec.isSurelyNew(request) || cPeers.includes(request.source());
    }

    /** Returns how many RDMA reads the sender of a REQ or a REP may have outstanding, whatever this side allows. */
    int readsAssumedByPeer(UdCmMessage message) {
        int most = device.attributes().maxRdmaReads();
        if (cPeers.includes(message.source())) {
            // C's mcm takes its device's limit.
            return most;
        }
        return message.op() == CmOp.REQ ? Math.min(codec.readsAssumedByPeer(message), most) : 0;
    }

    CMcmPeers cPeers() {
        return cPeers;
    }

    long retransmissions() {
        return retransmissions;
    }

    long duplicates() {
        return duplicates;
    }

    void countRetransmission() {
        assert holdsControlLock();
        retransmissions++;
    }

    void countDuplicate() {
        assert holdsControlLock();
        duplicates++;
    }

    Locality locality() {
        return locality;
    }

    UdCmSettings settings() {
        return settings;
    }

    Negotiation negotiation() {
        return settings.negotiation();
    }

    boolean holdsControlLock() {
        return scheduler.holdsControlLock();
    }

    Scheduler scheduler() {
        return scheduler;
    }

    Log log() {
        return log;
    }

    IaAddress adapterOf(CmPeer peer) {
        return codec.address(peer);
    }

    /** Returns this side, as messages and the adapter's address name it. */
    CmPeer localPeer(QueuePairAddress address, int port, int id) {
        return CmPeer.of(address, port, id).withLocality(locality).withMark(cPeers.isOnInfiniBand(address));
    }

    /** Returns this side of a new connection. */
    CmPeer newLocalPeer(QueuePairAddress address, int port) {
        do {
            lastId++;
        } while (lastId == CmPeer.NO_ID);
        return localPeer(address, port, lastId);
    }

    /** Sends a message, which may get lost. This throws if the message cannot even leave this side. */
    void sendOrThrow(UdCmMessage message) {
        assert holdsControlLock();
        QueuePairAddress peer = message.destination().cmQp();
        log.connection(() -> "sending " + summary(message));
        socket.send(peer.port(), peer.number(), codec.encode(message));
    }

    /** Sends a message that the peer will ask for again if it needs it. */
    void send(UdCmMessage message) {
        try {
            sendOrThrow(message);
        } catch (RuntimeException e) {
            log.connection(() -> "could not send " + summary(message) + ": " + Reasons.describe(e));
        }
    }

    /** Returns why the socket has lately dropped the messages to a peer, if it knows. */
    Optional<String> sendFailure(CmPeer peer) {
        return socket.failure(peer.cmQp().port());
    }

    /** Answers a message that belongs to no connection. */
    void answer(UdCmMessage message, CmOp op, int id, byte[] privateData) {
        send(message.answer(
                op, localPeer(addressIn(message), message.destination().port(), id), privateData));
    }

    /** Returns the message in a datagram, unless it is malformed or meant for another adapter. */
    Optional<UdCmMessage> read(byte[] datagram) {
        Optional<UdCmMessage> message =
                codec.decode(datagram).filter(decoded -> findOwnAddress(decoded).isPresent());
        log.connection(() -> message.map(valid -> "received " + summary(valid))
                .orElse("dropped " + datagram.length + " bytes that are not a message for this adapter"));
        return message;
    }

    private Optional<QueuePairAddress> findOwnAddress(UdCmMessage message) {
        Predicate<QueuePairAddress> named = message.destination().cmQp()::matches;
        return addresses.stream()
                .filter(named)
                .findFirst()
                .or(() -> Optional.of(address()).filter(named));
    }

    private String summary(UdCmMessage message) {
        return message.op() + " from " + summary(message.source()) + " to " + summary(message.destination());
    }

    private String summary(CmPeer peer) {
        String cm = peer.locality() + " " + adapterOf(peer) + " port " + peer.port() + " id "
                + Integer.toHexString(peer.id());
        QueuePairAddress endpoint = peer.receiver();
        return endpoint.number() == 0
                ? cm
                : cm + " (endpoint at " + endpoint.port() + " QPN " + endpoint.number() + ")";
    }
}
