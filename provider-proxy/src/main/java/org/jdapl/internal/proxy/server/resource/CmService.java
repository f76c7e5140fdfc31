package org.jdapl.internal.proxy.server.resource;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.core.Transport;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.proxy.server.dispatch.RequestHandlers;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Notices.Repeated;
import org.jdapl.internal.proxy.wire.Notices.Requested;
import org.jdapl.internal.proxy.wire.Replies.Created;
import org.jdapl.internal.proxy.wire.Replies.Repeats;
import org.jdapl.internal.proxy.wire.Requests.Accept;
import org.jdapl.internal.proxy.wire.Requests.AskRepeats;
import org.jdapl.internal.proxy.wire.Requests.Connect;
import org.jdapl.internal.proxy.wire.Requests.Disconnect;
import org.jdapl.internal.proxy.wire.Requests.Listen;
import org.jdapl.internal.proxy.wire.Requests.Owner;
import org.jdapl.internal.proxy.wire.Requests.Ready;
import org.jdapl.internal.proxy.wire.Requests.Reject;

/** Handles a client's requests to the CM SPI. */
final class CmService {
    private final ClientContext context;
    private final ConnectionManager cm;
    private final int maxPrivateData;
    private final ResourceTable table;
    private Repeats reported = new Repeats(0, 0);

    CmService(ClientContext context) {
        this.context = context;
        Transport transport = context.transport();
        cm = transport.cm();
        maxPrivateData = transport.cmAttributes().maxPrivateData();
        table = context.table();
    }

    void addTo(RequestHandlers handlers) {
        handlers.onCall(AskRepeats.class, request -> counters());
        handlers.onSlowCall(Listen.class, (request, envelope) -> listen(request));
        handlers.onCall(Connect.class, this::connect);
        handlers.onCall(Accept.class, this::accept);
        handlers.onCommand(Reject.class, this::reject);
        handlers.onCommand(Ready.class, request -> withConnection(request.connection(), ClientConnection::ready));
        handlers.onCommand(
                Disconnect.class, request -> withConnection(request.connection(), ClientConnection::disconnect));
    }

    private Repeats counters() {
        assert context.holdsControlLock();
        return new Repeats(cm.retransmissions(), cm.duplicates());
    }

    /** Tells the client of new counts, so that they are right when it reads them after a connection's event. */
    private void reportRepeats() {
        Repeats now = counters();
        if (!now.equals(reported) && context.outbound().isExtended()) {
            reported = now;
            context.outbound().send(new Repeated(now));
        }
    }

    private CompletableFuture<Envelope> listen(Listen listen) {
        assert context.holdsControlLock();
        ClientListener created = table.create(
                ClientResource.Kind.LISTENER, List.of(), id -> new ClientListener(id, checked(listen.qualifier())));
        return context.afterwards(created.listener.bound())
                .exceptionallyCompose(
                        failure -> table.release(created).thenCompose(freed -> CompletableFuture.failedFuture(failure)))
                .thenApply(bound -> created.describe());
    }

    private Created connect(Connect connect) {
        return begin(
                connect.endpoint(),
                endpoint -> cm.connect(
                        endpoint, connect.address(), checked(connect.qualifier()), checked(connect.privateData())));
    }

    private Created accept(Accept accept) {
        PendingRequest pending = table.get(accept.request(), PendingRequest.class);
        CmRequest request = pending.request;
        if (request.serviceType() != accept.endpoint().type()) {
            throw RequestChecks.invalid("the request is for another kind of endpoint");
        }
        Created created = begin(accept.endpoint(), endpoint -> request.accept(endpoint, checked(accept.privateData())));
        table.remove(pending);
        return created;
    }

    private void reject(Reject reject) {
        assert context.holdsControlLock();
        PendingRequest pending = table.get(reject.request(), PendingRequest.class);
        byte[] data = checked(reject.privateData());
        table.remove(pending);
        pending.request.reject(data);
    }

    private Created begin(Owner endpoint, Function<CmEndpoint, CmConnection> start) {
        assert context.holdsControlLock();
        return new Created(table.create(
                        ClientResource.Kind.CONNECTION,
                        List.of(),
                        id -> new ClientConnection(context, id, endpoint, start, this::reportRepeats))
                .id);
    }

    /** An unknown id is no error, since the connection may have ended just before the client sent its request. */
    private void withConnection(int id, Consumer<ClientConnection> action) {
        if (table.find(id) instanceof ClientConnection connection) {
            action.accept(connection);
        }
    }

    private static long checked(long qualifier) {
        RequestChecks.requireRange("a qualifier", qualifier, 0, Long.MAX_VALUE);
        return qualifier;
    }

    private byte[] checked(byte[] privateData) {
        RequestChecks.requireRange("the size of private data", privateData.length, 0, maxPrivateData);
        return privateData;
    }

    private final class ClientListener extends ClientResource {
        private final ConnectionManager.Listener listener;

        ClientListener(int id, long qualifier) {
            super(Kind.LISTENER, id);
            listener = cm.listen(qualifier, this::deliver);
        }

        @Override
        CompletableFuture<Void> release() {
            assert context.holdsControlLock();
            listener.close();
            return listener.closed();
        }

        private void deliver(CmRequest request) {
            assert context.holdsControlLock();
            try {
                context.requireReadable(request.remoteAddress());
                PendingRequest pending = table.create(
                        ClientResource.Kind.REQUEST, List.of(), newId -> new PendingRequest(newId, request));
                context.outbound()
                        .send(new Requested(
                                id, pending.id, request.remoteAddress(), request.serviceType(), request.privateData()));
            } catch (DatException refusal) {
                context.log()
                        .failure(() -> "refused a connection request from " + request.remoteAddress() + ": "
                                + refusal.getMessage());
                request.refuse();
            }
        }
    }

    /** A connection request that the client has yet to answer. */
    private final class PendingRequest extends ClientResource {
        private final CmRequest request;

        PendingRequest(int id, CmRequest request) {
            super(Kind.REQUEST, id);
            this.request = request;
        }

        @Override
        CompletableFuture<Void> release() {
            assert context.holdsControlLock();
            request.refuse();
            return Futures.done();
        }
    }
}
