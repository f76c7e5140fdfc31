package org.jdapl.internal.mcm;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.cm.wire.CmSocket;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/** An adapter's place on the fabric, through which all of its exchanges send. */
final class UdCmContext {
    private static final int MAX_ADDRESSES = 16;

    private final CmContext context;
    private final UdCmSettings tuning;
    private final CmCodec format;
    private final CmSocket socket;

    /** The addresses that peers may have been given, newest first. A RoCE port's changes with its IP address. */
    private final Deque<QueuePairAddress> addresses = new ArrayDeque<>();

    // A later process can have the same address and ports, so ids must not start at the same number.
    private int lastId = ThreadLocalRandom.current().nextInt();

    private long retries;
    private long duplicates;

    UdCmContext(CmContext context, UdCmSettings tuning, CmCodec format, CmSocket socket) {
        this.context = context;
        this.tuning = tuning;
        this.format = format;
        this.socket = socket;
    }

    /** Returns where peers reach it now. */
    QueuePairAddress address() {
        QueuePairAddress current = new QueuePairAddress(context.device().address(), socket.queuePair());
        addresses.remove(current);
        addresses.addFirst(current);
        if (addresses.size() > MAX_ADDRESSES) {
            addresses.removeLast();
        }
        return current;
    }

    /** Returns the address by which the sender of a message knows this side, and from which it expects the answer. */
    QueuePairAddress addressIn(UdCmMessage message) {
        return recognise(message).orElseThrow();
    }

    boolean isSurelyNew(UdCmMessage request) {
        return format.isSurelyNew(request);
    }

    int readsTakenForGranted(UdCmMessage request) {
        return Math.min(
                format.readsTakenForGranted(request),
                context.device().attributes().maxRdmaReads());
    }

    long retries() {
        return retries;
    }

    long duplicates() {
        return duplicates;
    }

    void countRetry() {
        retries++;
    }

    void countDuplicate() {
        duplicates++;
    }

    Locality locality() {
        return context.locality();
    }

    UdCmSettings tuning() {
        return tuning;
    }

    Scheduler scheduler() {
        return context.scheduler();
    }

    Log log() {
        return context.log();
    }

    IaAddress adapterOf(CmPeer party) {
        return format.address(party.manager(), party.locality());
    }

    /** Returns this side of a new connection. */
    CmPeer newParty(QueuePairAddress address, int port) {
        do {
            lastId++;
        } while (lastId == CmPeer.NO_ID);
        return CmPeer.of(address, port, lastId).withLocality(locality());
    }

    /** Sends a message, which may get lost. If there is no way to the peer at all, it returns why. */
    Optional<String> send(UdCmMessage message) {
        QueuePairAddress peer = message.destination().manager();
        log().connection(() -> "sending " + summary(message));
        try {
            socket.send(peer.port(), peer.number(), format.encode(message));
            return Optional.empty();
        } catch (RuntimeException e) {
            log().connection(() -> "could not send " + summary(message) + ": " + Reasons.describe(e));
            return Optional.of(Reasons.describe(e));
        }
    }

    /** Answers a message for which there is no exchange. */
    void answer(UdCmMessage message, CmOp op, int id, byte[] privateData) {
        send(message.answer(
                op,
                CmPeer.of(addressIn(message), message.destination().port(), id).withLocality(locality()),
                privateData));
    }

    /** Returns the message in a datagram, unless it is malformed or meant for another adapter. */
    Optional<UdCmMessage> read(byte[] datagram) {
        Optional<UdCmMessage> message =
                format.decode(datagram).filter(decoded -> recognise(decoded).isPresent());
        log().connection(() -> message.map(valid -> "received " + summary(valid))
                .orElse("dropped " + datagram.length + " bytes that are no message for this adapter"));
        return message;
    }

    private Optional<QueuePairAddress> recognise(UdCmMessage message) {
        Predicate<QueuePairAddress> named = message.destination().manager()::matches;
        return addresses.stream()
                .filter(named)
                .findFirst()
                .or(() -> Optional.of(address()).filter(named));
    }

    private String summary(UdCmMessage message) {
        return message.op() + " from " + summary(message.source()) + " to " + summary(message.destination());
    }

    private String summary(CmPeer party) {
        String handshake = party.locality() + " " + adapterOf(party) + " port " + party.port() + " id "
                + Integer.toHexString(party.id());
        QueuePairAddress endpoint = party.receiver();
        return endpoint.number() == 0
                ? handshake
                : handshake + " (endpoint at " + endpoint.port() + " QPN " + endpoint.number() + ")";
    }
}
