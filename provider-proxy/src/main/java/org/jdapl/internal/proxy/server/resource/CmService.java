package org.jdapl.internal.proxy.server.resource;

import java.util.function.Consumer;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.proxy.server.quota.RequestChecks;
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

/** Serves the handshake port to a client. All of it runs with the control lock. */
final class CmService {

    private final ClientAdapter adapter;
    private final ConnectionManager handshake;
    private final ResourceTable ledger;

    CmService(ClientAdapter adapter) {
        this.adapter = adapter;
        handshake = adapter.ports.cm();
        ledger = adapter.ledger;
    }

    void serve() {
        adapter.answer(AskRepeats.class, request -> new Repeats(handshake.retransmissions(), handshake.duplicates()));
        adapter.answer(
                Listen.class,
                request -> new Created(ledger.create(
                                ClientResource.Kind.LISTENER,
                                id -> new ServedListener(id, checked(request.qualifier())))
                        .id));
        adapter.answer(
                Connect.class,
                request -> begin(
                        request.owner(),
                        owner -> handshake.connect(
                                owner,
                                request.address(),
                                checked(request.qualifier()),
                                checked(request.privateData()))));
        adapter.answer(Accept.class, this::accept);
        adapter.obey(Reject.class, request -> {
            ServedRequest rejected = ledger.get(request.request(), ServedRequest.class);
            byte[] data = checked(request.privateData());
            ledger.forget(rejected);
            rejected.request.reject(data);
        });
        adapter.obey(Ready.class, request -> withConnection(request.connection(), ClientConnection::ready));
        adapter.obey(Disconnect.class, request -> withConnection(request.connection(), ClientConnection::disconnect));
    }

    private Created accept(Accept accept) {
        ServedRequest accepted = ledger.get(accept.request(), ServedRequest.class);
        if (accepted.request.serviceType() != accept.owner().type()) {
            throw RequestChecks.invalid("the request is for another kind of endpoint");
        }
        Created created = begin(accept.owner(), owner -> accepted.request.accept(owner, checked(accept.privateData())));
        ledger.forget(accepted);
        return created;
    }

    private Created begin(Owner owner, Function<CmEndpoint, CmConnection> start) {
        return new Created(
                ledger.create(ClientResource.Kind.CONNECTION, id -> new ClientConnection(id, adapter, owner, start))
                        .id);
    }

    /** It may have ended just before its client spoke of it. */
    private void withConnection(int id, Consumer<ClientConnection> step) {
        if (ledger.find(id) instanceof ClientConnection connection) {
            step.accept(connection);
        }
    }

    private static long checked(long qualifier) {
        RequestChecks.requireRange("a qualifier", qualifier, 0, Long.MAX_VALUE);
        return qualifier;
    }

    private byte[] checked(byte[] privateData) {
        RequestChecks.requireRange(
                "the size of private data",
                privateData.length,
                0,
                adapter.ports.cmAttributes().maxPrivateData());
        return privateData;
    }

    private final class ServedListener extends ClientResource {
        private final ConnectionManager.Listener listener;

        ServedListener(int id, long qualifier) {
            super(Kind.LISTENER, id);
            listener = handshake.listen(qualifier, this::deliver);
        }

        @Override
        void release() {
            listener.close();
        }

        private void deliver(CmRequest request) {
            try {
                ServedRequest served =
                        ledger.create(ClientResource.Kind.REQUEST, newId -> new ServedRequest(newId, request));
                adapter.line.send(new Requested(
                        id, served.id, request.remoteAddress(), request.serviceType(), request.privateData()));
            } catch (DatException atItsCap) {
                request.refuse();
            }
        }
    }

    private static final class ServedRequest extends ClientResource {
        final CmRequest request;

        ServedRequest(int id, CmRequest request) {
            super(Kind.REQUEST, id);
            this.request = request;
        }

        @Override
        void release() {
            request.refuse();
        }
    }
}
