package org.jdapl.internal.nio.move;

import java.io.IOException;
import java.util.concurrent.Future;
import org.jdapl.dat.DatException;
import org.jdapl.internal.channel.connection.ConnectionTable;
import org.jdapl.internal.channel.connection.LabelledListener;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.nio.stream.MovableStream;
import org.jdapl.internal.value.IpAddresses;

/** An end that has been accepted, which waits for its client's offer. */
final class ServerEnd extends ConnectionEnd {
    final SocketPair pair;
    private final Route route;
    private final OfferPort port;

    /** Whether an offer has been accepted, and has not failed. */
    private volatile boolean taken;

    ServerEnd(MoveContext context, MovableStream stream, Route route, SocketPair pair, OfferPort port) {
        super(context, stream, Reason.NO_OFFER);
        this.route = route;
        this.pair = pair;
        this.port = port;
    }

    @Override
    public void close() {
        super.close();
        port.remove(this);
    }

    @Override
    Reason reason() {
        Reason own = super.reason();
        return own == Reason.NO_OFFER ? port.whyNoOffer() : own;
    }

    @Override
    void settle(Reason why) {
        super.settle(why);
        taken = why == Reason.MOVED;
    }

    /** A byte on TCP shows that the client holds nothing back. */
    @Override
    void holdIfWanted() {
        if (context.settings().holdNanos() > 0) {
            super.holdIfWanted();
            stream.alarm().set(1, 1, () -> {
                if (stream.counts().tcpReceived() > 0) {
                    stream.holdOutput(false);
                }
            });
        }
    }

    boolean isKnownToOwnItsPorts() {
        try {
            return stream.ownsItsPorts();
        } catch (IOException shortage) {
            return false;
        }
    }

    /** Answers an offer that names this connection. */
    void answer(LabelledListener.Request offer, ConnectionTable table) {
        if (taken || stream.isKeptOnTcp()) {
            offer.decline();
        } else if (!route.vouchesFor(offer.peer(), pair.client().getAddress())) {
            offer.decline();
            context.report("declined an offer from " + offer.peer()
                    + " to move a TCP connection, because that connection comes from another address, "
                    + IpAddresses.text(pair.client().getAddress())
                    + "; the client's TCP connection must use the network interface of its cma entry");
            settle(Reason.UNTRUSTED);
        } else {
            taken = true;
            setPending();
            Future<?> unused = offer.accept(MoveContext.HANDSHAKE_NANOS).whenComplete((connection, error) -> {
                if (error == null) {
                    Future<?> unusedToo = stream.moveTo(connection, table.context(), true)
                            .thenAccept(moved -> settle(moved ? Reason.MOVED : Reason.NO_OFFER));
                } else {
                    failed(Futures.causeOf(error));
                }
            });
        }
    }

    private void failed(Throwable cause) {
        if (cause instanceof DatException) {
            context.report("cannot accept a client's offer to move a TCP connection to jdapl: " + cause.getMessage());
        }
        settle(Reason.FAILED);
    }
}
