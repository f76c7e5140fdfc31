package org.jdapl.internal.nio.move;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.internal.channel.connection.ConnectionTable;
import org.jdapl.internal.channel.connection.LabelledListener;
import org.jspecify.annotations.Nullable;

/** Takes the offers for one TCP port on one route, and matches them with the connections that have been accepted there. */
final class OfferPort {
    /** How long an offer waits for the application to accept its connection. */
    private static final long ACCEPT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MAX_EARLY_OFFERS = 1024;

    private final MoveContext context;
    private final Route route;
    private final int number;
    private final Runnable onConnectionClosed;
    private final Map<SocketPair, ServerEnd> accepted = new ConcurrentHashMap<>();
    private final Map<SocketPair, LabelledListener.Request> early = new ConcurrentHashMap<>();
    private volatile boolean inUse;
    private volatile long lastAttempt;

    // Only the task thread uses these.
    private @Nullable LabelledListener listener;
    private boolean closed;

    OfferPort(MoveContext context, Route route, int number, Runnable onConnectionClosed) {
        this.context = context;
        this.route = route;
        this.number = number;
        this.onConnectionClosed = onConnectionClosed;
    }

    void open() {
        route.prepare();
        context.tasks().execute(this::listen);
    }

    void close() {
        context.tasks().execute(() -> {
            closed = true;
            if (listener != null) {
                listener.close();
            }
        });
    }

    void add(ServerEnd end) {
        accepted.put(end.pair, end);
        if (!early.isEmpty() && early.containsKey(end.pair)) {
            context.tasks().execute(() -> match(end.pair));
        }
        // The qualifier's owner may have been an earlier run of this server.
        if (inUse && System.nanoTime() - lastAttempt >= RETRY_NANOS) {
            lastAttempt = System.nanoTime();
            open();
        }
    }

    void remove(ServerEnd end) {
        accepted.remove(end.pair, end);
        onConnectionClosed.run();
    }

    Reason whyNoOffer() {
        if (route.hasFailed()) {
            return Reason.NO_ADAPTER;
        }
        return inUse ? Reason.QUALIFIER_IN_USE : Reason.NO_OFFER;
    }

    private void listen() {
        ConnectionTable table = route.table();
        if (table == null || closed || listener != null) {
            return;
        }
        lastAttempt = System.nanoTime();
        try {
            listener =
                    new LabelledListener(table, number, offer -> context.tasks().execute(() -> offered(offer)));
            inUse = false;
            route.warmUp();
        } catch (DatException e) {
            inUse = true;
            context.report("connections to the port " + number
                    + " stay on TCP, because jdapl cannot listen for offers to move them: " + e.getMessage());
        }
    }

    private void offered(LabelledListener.Request offer) {
        SocketPair pair = SocketPair.fromLabel(offer.label(), number);
        if (early.putIfAbsent(pair, offer) != null) {
            offer.decline();
        } else if (!match(pair)) {
            context.tasks().runLater(early.size() > MAX_EARLY_OFFERS ? 0 : ACCEPT_NANOS, () -> {
                if (early.remove(pair, offer)) {
                    offer.decline();
                }
            });
        }
    }

    private boolean match(SocketPair pair) {
        ServerEnd end = accepted.get(pair);
        ConnectionTable table = route.table();
        LabelledListener.Request offer = end != null && end.isKnownToOwnItsPorts() ? early.remove(pair) : null;
        if (offer == null || end == null || table == null) {
            return false;
        }
        end.answer(offer, table);
        return true;
    }
}
