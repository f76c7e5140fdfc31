package org.jdapl.internal.mcm;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.IncomingRequest;
import org.jdapl.internal.common.handshake.Locality;
import org.jdapl.internal.common.handshake.Op;
import org.jdapl.internal.common.handshake.Reasons;

/** The listeners of an adapter, and the exchanges that requests to them have started. */
final class PassiveSide {
    /** Further requests are dropped until some are answered. Their senders repeat them. */
    static final int MAX_UNANSWERED = 16_384;

    private final Station station;
    private final Refusals refusals;
    private final Map<Integer, Service> services = new HashMap<>();
    private final Map<RequestKey, PassiveExchange> exchanges = new HashMap<>();
    private final Set<PassiveExchange> unanswered = new HashSet<>();

    private record Service(long qualifier, Consumer<IncomingRequest> requests) {}

    PassiveSide(Station station, LongSupplier clock) {
        this.station = station;
        refusals = new Refusals(clock, station.tuning().rememberMillis());
    }

    Handshake.Listener listen(int port, long qualifier, Consumer<IncomingRequest> requests) {
        Service service = new Service(qualifier, requests);
        Service holder = services.putIfAbsent(port, service);
        if (holder != null) {
            throw new DatException(
                    ReturnType.CONN_QUAL_IN_USE,
                    "this adapter already listens on qualifier " + holder.qualifier()
                            + (holder.qualifier() == qualifier
                                    ? ""
                                    : ", which has the same low 16 bits as " + qualifier));
        }
        return () -> services.remove(port, service);
    }

    boolean listensOn(int port) {
        return services.containsKey(port);
    }

    Optional<Exchange> find(Message message) {
        return Optional.<Exchange>ofNullable(exchanges.get(RequestKey.of(message)))
                .filter(exchange -> exchange.matches(message));
    }

    Collection<PassiveExchange> exchanges() {
        return exchanges.values();
    }

    /** Takes a request, which may be a duplicate. */
    void request(Message request) {
        Party source = request.source();
        if (station.locality() == Locality.MSS && source.type() == ServiceType.RELIABLE && !source.isSplit()) {
            // The sender sees the locality, and asks again with two queue pairs.
            station.answer(request, Op.REJ_CM, Party.NO_ID, Message.NO_DATA);
            return;
        }
        RequestKey key = RequestKey.of(request);
        PassiveExchange known = exchanges.get(key);
        if (known != null) {
            station.countDuplicate();
            known.receive(request);
            return;
        }
        Optional<Refusals.Refusal> earlier = station.isSurelyNew(request) ? Optional.empty() : refusals.recall(key);
        Service service = services.get(key.listenerPort());
        earlier.ifPresent(refusal -> station.countDuplicate());
        if (earlier.isPresent() || service == null) {
            Refusals.Refusal refusal = earlier.orElse(Refusals.Refusal.NO_LISTENER);
            refusals.remember(key, refusal);
            station.answer(request, refusal.op(), refusal.id(), refusal.privateData());
        } else if (unanswered.size() < MAX_UNANSWERED) {
            PassiveExchange exchange = new PassiveExchange(station, this, request, service.qualifier());
            exchanges.put(key, exchange);
            deliver(exchange, service);
        }
    }

    void answered(PassiveExchange exchange) {
        unanswered.remove(exchange);
    }

    void finished(PassiveExchange exchange, Message request, Refusals.Refusal forDuplicates) {
        answered(exchange);
        RequestKey key = RequestKey.of(request);
        exchanges.remove(key);
        refusals.remember(key, forDuplicates);
    }

    private void deliver(PassiveExchange exchange, Service service) {
        unanswered.add(exchange);
        try {
            service.requests().accept(exchange);
        } catch (RuntimeException e) {
            station.log().warn("the request of " + exchange.peerName() + " was not delivered: " + Reasons.describe(e));
            if (unanswered.contains(exchange)) {
                exchange.refuse();
            }
        }
    }
}
