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

/** An adapter's listeners, and the connections that requests to those listeners have started. */
final class PassiveConnections implements PassiveUdCmConnection.Table {
    /** The most requests that may wait for an answer. Further REQs are dropped, and their senders retransmit them. */
    static final int MAX_UNANSWERED = 16_384;

    private final UdCmContext context;
    private final TimeWaitTable timeWait;
    private final Map<Integer, Service> services = new HashMap<>();
    private final Map<RequestKey, PassiveUdCmConnection> connections = new HashMap<>();
    private final Set<RequestKey> unanswered = new HashSet<>();

    private record Service(long qualifier, Consumer<CmRequest> requests) {}

    PassiveConnections(UdCmContext context, LongSupplier clock) {
        this.context = context;
        timeWait = new TimeWaitTable(clock, context.settings().timeWaitMillis());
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
                                    : ", which has the same low 16 bits as " + qualifier
                                            + "; ucm and mcm use only those bits"));
        }
        return () -> {
            assert context.holdsControlLock();
            services.remove(port, service);
        };
    }

    boolean listensOn(int port) {
        return services.containsKey(port);
    }

    Optional<UdCmConnection> find(UdCmMessage message) {
        return Optional.<UdCmConnection>ofNullable(connections.get(RequestKey.of(message)))
                .filter(connection -> connection.matches(message));
    }

    Collection<PassiveUdCmConnection> connections() {
        return connections.values();
    }

    /** Handles a REQ, which may be a duplicate. */
    void request(UdCmMessage request) {
        CmPeer source = request.source();
        if (context.locality() == Locality.MSS && source.type() == ServiceType.RELIABLE && !source.isSplit()) {
            // The sender sees the locality in the reject, and asks again with two queue pairs.
            context.answer(request, CmOp.REJ_CM, CmPeer.NO_ID, UdCmMessage.NO_DATA);
            return;
        }
        RequestKey key = RequestKey.of(request);
        PassiveUdCmConnection known = connections.get(key);
        boolean isNew = context.isNewDespiteKey(request);
        if (known != null) {
            if (!isNew || known.hasEndpointOf(request)) {
                context.countDuplicate();
                known.receive(request);
                return;
            }
            // C sends nothing when its connect times out.
            known.supersede();
        }
        Optional<TimeWaitTable.Reject> earlier = isNew ? Optional.empty() : timeWait.get(key);
        Service service = services.get(key.listenerPort());
        earlier.ifPresent(reject -> context.countDuplicate());
        if (earlier.isPresent() || service == null) {
            TimeWaitTable.Reject reject = earlier.orElse(TimeWaitTable.Reject.NO_LISTENER);
            timeWait.put(key, reject);
            context.answer(request, reject.op(), reject.id(), reject.privateData());
        } else if (unanswered.size() < MAX_UNANSWERED) {
            PassiveUdCmConnection connection = new PassiveUdCmConnection(context, this, request, service.qualifier());
            connections.put(key, connection);
            deliver(key, connection, service);
        }
    }

    @Override
    public void accepted(RequestKey key) {
        unanswered.remove(key);
    }

    @Override
    public void ended(RequestKey key, TimeWaitTable.Reject forDuplicates) {
        unanswered.remove(key);
        connections.remove(key);
        timeWait.put(key, forDuplicates);
    }

    private void deliver(RequestKey key, PassiveUdCmConnection connection, Service service) {
        unanswered.add(key);
        try {
            service.requests().accept(connection);
        } catch (RuntimeException e) {
            context.log()
                    .warn("the request of " + connection.peerName() + " was not delivered: " + Reasons.describe(e));
            if (unanswered.contains(key)) {
                connection.refuse();
            }
        }
    }
}
