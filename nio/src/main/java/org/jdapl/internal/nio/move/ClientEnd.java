package org.jdapl.internal.nio.move;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.connection.ConnectionTable;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.nio.stream.MovableStream;
import org.jspecify.annotations.Nullable;

/** The end that has connected, which makes the offer once the connection seems worth a move. */
final class ClientEnd extends ConnectionEnd {
    // A move costs a few milliseconds. That is little beside a connection which reaches either of these.
    static final long LONG_LIFE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONG_LIFE_BYTES = 16 << 20;

    private final Route route;
    private final SocketPair pair;
    private final ServerHistory.Table histories;
    private final DeferredOffers deferred;
    private final long openedAt = System.nanoTime();
    private volatile @Nullable ServerHistory history;
    private boolean offering;

    ClientEnd(
            MoveContext context,
            MovableStream stream,
            Route route,
            SocketPair pair,
            ServerHistory.Table histories,
            DeferredOffers deferred) {
        super(context, stream, Reason.SHORT);
        this.route = route;
        this.pair = pair;
        this.histories = histories;
        this.deferred = deferred;
    }

    void start() {
        route.prepare();
        if (context.settings().thresholdBytes() == 0 || context.settings().holdNanos() > 0) {
            holdIfWanted();
            queueOffer(histories.of(pair.server()));
        } else {
            awaitTraffic();
        }
    }

    @Override
    public void close() {
        super.close();
        ServerHistory known = history;
        if (known != null) {
            known.setShortLived(!isLongLived());
        }
    }

    boolean isLongLived() {
        return System.nanoTime() - openedAt >= LONG_LIFE_NANOS
                || stream.counts().total() >= LONG_LIFE_BYTES;
    }

    /** Makes an offer, unless the server's history speaks against one for now. */
    void consider() {
        ServerHistory known = histories.of(pair.server());
        Reason refusal = known.recentRefusal();
        if (refusal != null) {
            retryLater(refusal);
        } else if (known.isShortLived() && !isLongLived()) {
            stream.alarm().set(LONG_LIFE_BYTES, Long.MAX_VALUE, this::consider);
            deferred.add(this);
        } else {
            queueOffer(known);
        }
    }

    private void awaitTraffic() {
        NioSettings settings = context.settings();
        stream.alarm().set(settings.thresholdBytes(), settings.thresholdCalls(), this::consider);
    }

    private synchronized void queueOffer(ServerHistory known) {
        if (!offering) {
            offering = true;
            history = known;
            setPending();
            context.tasks().execute(() -> offer(known));
        }
    }

    private void offer(ServerHistory known) {
        ConnectionTable table = route.table();
        CompletableFuture<Connection> attempt;
        try {
            if (table == null || isClosed() || stream.isKeptOnTcp() || !stream.ownsItsPorts()) {
                settle(table == null ? Reason.NO_ADAPTER : Reason.SHORT);
                return;
            }
            attempt = table.connect(
                    route.addressOf(pair.server().getAddress()),
                    pair.server().getPort(),
                    pair.toLabel(),
                    MoveContext.HANDSHAKE_NANOS);
        } catch (DatException | IOException e) {
            failed(known, e);
            return;
        }
        Future<?> unused = attempt.whenComplete((connection, error) -> {
            if (error != null) {
                failed(known, Futures.causeOf(error));
            } else {
                Future<?> unusedToo = stream.moveTo(connection, table.context(), false)
                        .whenComplete((moved, shortage) -> handoverEnded(known, shortage));
            }
        });
    }

    private void handoverEnded(ServerHistory known, @Nullable Throwable shortage) {
        if (stream.hasSwitched()) {
            known.accepted();
            settle(Reason.MOVED);
        } else if (shortage != null) {
            failed(known, shortage);
        } else if (stream.isKeptOnTcp()) {
            settle(Reason.URGENT_DATA);
        } else if (!isClosed()) {
            known.refused(Reason.REFUSED);
            offerEnded(Reason.REFUSED);
        }
    }

    private void failed(ServerHistory known, Throwable cause) {
        Reason why;
        if (cause instanceof Route.HandshakeException refusal) {
            why = refusal.declined ? Reason.REFUSED : Reason.NO_LISTENER;
            context.log()
                    .connection(() -> "the connection to " + pair.server() + " stays on TCP: " + cause.getMessage());
        } else {
            why = Reason.FAILED;
            context.report("cannot offer to move a TCP connection to jdapl: " + cause.getMessage());
        }
        known.refused(why);
        offerEnded(why);
    }

    private synchronized void offerEnded(Reason why) {
        offering = false;
        retryLater(why);
    }

    private synchronized void retryLater(Reason why) {
        if (!offering) {
            settle(why);
            awaitTraffic();
        }
    }
}
