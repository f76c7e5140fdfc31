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
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/** The listeners of an adapter, and the exchanges that requests to them have started. */
final class PassiveConnections {
    /** Further requests are dropped until some are answered. Their senders repeat them. */
    static final int MAX_UNANSWERED = 16_384;

    private final UdCmContext station;
    private final TimeWaitTable refusals;
    private final Map<Integer, Service> services = new HashMap<>();
    private final Map<RequestKey, PassiveUdCmConnection> exchanges = new HashMap<>();
    private final Set<PassiveUdCmConnection> unanswered = new HashSet<>();

    private record Service(long qualifier, Consumer<CmRequest> requests) {}

    PassiveConnections(UdCmContext station, LongSupplier clock) {
        this.station = station;
        refusals = new TimeWaitTable(clock, station.tuning().rememberMillis());
    }

    ConnectionManager.Listener listen(int port, long qualifier, Consumer<CmRequest> requests) {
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

    Optional<UdCmConnection> find(UdCmMessage message) {
        return Optional.<UdCmConnection>ofNullable(exchanges.get(RequestKey.of(message)))
                .filter(exchange -> exchange.matches(message));
    }

    Collection<PassiveUdCmConnection> exchanges() {
        return exchanges.values();
    }

    /** Takes a request, which may be a duplicate. */
    void request(UdCmMessage request) {
        CmPeer source = request.source();
        if (station.locality() == Locality.MSS && source.type() == ServiceType.RELIABLE && !source.isSplit()) {
            // The sender sees the locality, and asks again with two queue pairs.
            station.answer(request, CmOp.REJ_CM, CmPeer.NO_ID, UdCmMessage.NO_DATA);
            return;
        }
        RequestKey key = RequestKey.of(request);
        PassiveUdCmConnection known = exchanges.get(key);
        if (known != null) {
            station.countDuplicate();
            known.receive(request);
            return;
        }
        Optional<TimeWaitTable.Refusal> earlier =
                station.isSurelyNew(request) ? Optional.empty() : refusals.recall(key);
        Service service = services.get(key.listenerPort());
        earlier.ifPresent(refusal -> station.countDuplicate());
        if (earlier.isPresent() || service == null) {
            TimeWaitTable.Refusal refusal = earlier.orElse(TimeWaitTable.Refusal.NO_LISTENER);
            refusals.remember(key, refusal);
            station.answer(request, refusal.op(), refusal.id(), refusal.privateData());
        } else if (unanswered.size() < MAX_UNANSWERED) {
            PassiveUdCmConnection exchange = new PassiveUdCmConnection(station, this, request, service.qualifier());
            exchanges.put(key, exchange);
            deliver(exchange, service);
        }
    }

    void answered(PassiveUdCmConnection exchange) {
        unanswered.remove(exchange);
    }

    void finished(PassiveUdCmConnection exchange, UdCmMessage request, TimeWaitTable.Refusal forDuplicates) {
        answered(exchange);
        RequestKey key = RequestKey.of(request);
        exchanges.remove(key);
        refusals.remember(key, forDuplicates);
    }

    private void deliver(PassiveUdCmConnection exchange, Service service) {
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
