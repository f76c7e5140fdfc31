package org.jdapl.internal.common.core;

import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.IncomingRequest;

/** A listener, which turns the handshake's requests into events. */
final class Listening extends Resource implements PublicServicePoint {
    private final Adapter adapter;
    private final long qualifier;
    private final Dispatcher dispatcher;
    private final Handshake.Listener listener;

    Listening(Adapter adapter, long qualifier, Dispatcher dispatcher) {
        super(Kind.SERVICE_POINT, adapter.control);
        this.adapter = adapter;
        this.qualifier = qualifier;
        this.dispatcher = dispatcher;
        listener = adapter.handshake.listen(qualifier, this::onRequest);
    }

    @Override
    public InterfaceAdapter adapter() {
        return adapter;
    }

    @Override
    public long qualifier() {
        return qualifier;
    }

    @Override
    public EventDispatcher dispatcher() {
        return dispatcher;
    }

    @Override
    void release() {
        listener.close();
    }

    private void onRequest(IncomingRequest incoming) {
        PendingRequest request = new PendingRequest(adapter, this, incoming);
        if (dispatcher.offer(EventRecord.of(request))) {
            request.dependOn(adapter);
        } else {
            incoming.refuse();
            adapter.reportAsync(
                    EventType.DISPATCHER_OVERFLOW,
                    null,
                    "a request from " + incoming.remoteAddress() + " for qualifier " + qualifier + " was refused: "
                            + dispatcher + " is at its capacity of " + dispatcher.capacity());
        }
    }
}
