package org.jdapl.internal.mcm;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.handshake.DatagramSocket;
import org.jdapl.internal.common.handshake.HandshakeContext;
import org.jdapl.internal.common.handshake.Scheduler;

/** An adapter's place on the fabric, through which all of its exchanges send. */
final class Station {
    private final HandshakeContext context;
    private final Tuning tuning;
    private final Format format;
    private final DatagramSocket socket;
    private final QueuePairAddress address;

    // A later process can have the same address and ports, so ids must not start at the same number.
    private int lastId = ThreadLocalRandom.current().nextInt();

    Station(HandshakeContext context, Tuning tuning, Format format, DatagramSocket socket) {
        this.context = context;
        this.tuning = tuning;
        this.format = format;
        this.socket = socket;
        address = new QueuePairAddress(context.device().address(), socket.queuePair());
    }

    /** Words a failure for the end of a reason. */
    static String describe(RuntimeException failure) {
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }

    QueuePairAddress address() {
        return address;
    }

    Tuning tuning() {
        return tuning;
    }

    Scheduler scheduler() {
        return context.scheduler();
    }

    Log log() {
        return context.log();
    }

    IaAddress adapterOf(Party party) {
        return format.address(party.manager());
    }

    /** Returns this side of a new connection. */
    Party newParty(int port) {
        do {
            lastId++;
        } while (lastId == Party.NO_ID);
        return Party.of(address, port, lastId);
    }

    /** Sends a message, which may get lost. If there is no way to the peer at all, it returns why. */
    Optional<String> send(Message message) {
        QueuePairAddress peer = message.destination().manager();
        log().connection(() -> "sending " + summary(message));
        try {
            socket.send(peer.port(), peer.number(), format.encode(message));
            return Optional.empty();
        } catch (RuntimeException e) {
            log().connection(() -> "could not send " + summary(message) + ": " + describe(e));
            return Optional.of(describe(e));
        }
    }

    /** Answers a message for which there is no exchange. */
    void answer(Message message, Message.Op op, int id, byte[] privateData) {
        send(message.answer(op, Party.of(address, message.destination().port(), id), privateData));
    }

    /** Returns the message in a datagram, unless it is malformed or meant for another adapter. */
    Optional<Message> read(byte[] datagram) {
        Optional<Message> message = format.decode(datagram)
                .filter(decoded -> address.matches(decoded.destination().manager()));
        log().connection(() -> message.map(valid -> "received " + summary(valid))
                .orElse("dropped " + datagram.length + " bytes that are no message for this adapter"));
        return message;
    }

    private String summary(Message message) {
        return message.op() + " from " + summary(message.source()) + " to " + summary(message.destination());
    }

    private String summary(Party party) {
        return adapterOf(party) + " port " + party.port() + " id " + Integer.toHexString(party.id());
    }
}
