package org.jdapl.internal.proxy.server;

import java.util.function.Consumer;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.handshake.Connection;
import org.jdapl.internal.common.handshake.ConnectionOwner;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.IncomingRequest;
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
final class Switchboard {

    private final ServedAdapter adapter;
    private final Handshake handshake;
    private final Ledger ledger;

    Switchboard(ServedAdapter adapter) {
        this.adapter = adapter;
        handshake = adapter.ports.handshake();
        ledger = adapter.ledger;
    }

    void serve() {
        adapter.answer(AskRepeats.class, request -> new Repeats(handshake.retries(), handshake.duplicates()));
        adapter.answer(
                Listen.class,
                request -> new Created(ledger.create(
                                Served.Kind.LISTENER, id -> new ServedListener(id, checked(request.qualifier())))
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
        adapter.obey(Ready.class, request -> withConnection(request.connection(), ServedConnection::ready));
        adapter.obey(Disconnect.class, request -> withConnection(request.connection(), ServedConnection::disconnect));
    }

    private Created accept(Accept accept) {
        ServedRequest accepted = ledger.get(accept.request(), ServedRequest.class);
        if (accepted.request.serviceType() != accept.owner().type()) {
            throw Refusals.invalid("the request is for another kind of endpoint");
        }
        Created created = begin(accept.owner(), owner -> accepted.request.accept(owner, checked(accept.privateData())));
        ledger.forget(accepted);
        return created;
    }

    private Created begin(Owner owner, Function<ConnectionOwner, Connection> start) {
        return new Created(
                ledger.create(Served.Kind.CONNECTION, id -> new ServedConnection(id, adapter, owner, start)).id);
    }

    /** It may have ended just before its client spoke of it. */
    private void withConnection(int id, Consumer<ServedConnection> step) {
        if (ledger.find(id) instanceof ServedConnection connection) {
            step.accept(connection);
        }
    }

    private static long checked(long qualifier) {
        Refusals.requireRange("a qualifier", qualifier, 0, Long.MAX_VALUE);
        return qualifier;
    }

    private byte[] checked(byte[] privateData) {
        Refusals.requireRange(
                "the size of private data",
                privateData.length,
                0,
                adapter.ports.handshakeAttributes().maxPrivateData());
        return privateData;
    }

    private final class ServedListener extends Served {
        private final Handshake.Listener listener;

        ServedListener(int id, long qualifier) {
            super(Kind.LISTENER, id);
            listener = handshake.listen(qualifier, this::deliver);
        }

        @Override
        void release() {
            listener.close();
        }

        private void deliver(IncomingRequest request) {
            try {
                ServedRequest served = ledger.create(Served.Kind.REQUEST, newId -> new ServedRequest(newId, request));
                adapter.line.send(new Requested(
                        id, served.id, request.remoteAddress(), request.serviceType(), request.privateData()));
            } catch (DatException atItsCap) {
                request.refuse();
            }
        }
    }

    private static final class ServedRequest extends Served {
        final IncomingRequest request;

        ServedRequest(int id, IncomingRequest request) {
            super(Kind.REQUEST, id);
            this.request = request;
        }

        @Override
        void release() {
            request.refuse();
        }
    }
}
