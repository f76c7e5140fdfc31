package org.jdapl.internal.common.core.endpoint;

import java.util.ArrayList;
import java.util.List;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServicePoint;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.core.DatIa;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.core.event.MutableEvent;
import org.jspecify.annotations.Nullable;

/** A service point, which turns the handshake's requests into events. All of it runs with the control lock. */
public abstract class AbstractServicePoint extends Resource implements ServicePoint {
    protected final DatIa adapter;

    private final long qualifier;
    private final DatEvd dispatcher;
    private final ConnectionManager.Listener listener;

    /** Listens, as the last step of a creation that can fail. It closes with the others too. */
    AbstractServicePoint(DatIa adapter, long qualifier, DatEvd dispatcher, List<Resource> others) {
        super(Kind.SERVICE_POINT, adapter.control);
        this.adapter = adapter;
        this.qualifier = qualifier;
        this.dispatcher = dispatcher;
        listener = adapter.cm.listen(qualifier, this::onRequest);
        List<Resource> parents = new ArrayList<>(List.of(adapter, dispatcher));
        parents.addAll(others);
        dependOn(parents);
    }

    /** Tells whether it takes a request of this kind now. */
    abstract boolean accepts(ServiceType type);

    /** Returns the endpoint that comes with a request, if one does, in the state that it then has. */
    abstract @Nullable DatEp supplyEndpoint();

    @Override
    public final InterfaceAdapter adapter() {
        return adapter;
    }

    @Override
    public final long qualifier() {
        return qualifier;
    }

    @Override
    public final EventDispatcher dispatcher() {
        return dispatcher;
    }

    @Override
    public void release() {
        listener.close();
    }

    /** Queues a request, or throws with nothing changed. */
    final void enqueue(CmRequest incoming) {
        if (!accepts(incoming.serviceType())) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    this + " has had its one request, or has no endpoint for a " + incoming.serviceType() + " one");
        }
        if (dispatcher.size() >= dispatcher.capacity()) {
            throw new DatException(
                    ReturnType.QUEUE_FULL, dispatcher + " is at its capacity of " + dispatcher.capacity());
        }
        dispatcher.add(MutableEvent.of(new DatCr(adapter, this, incoming, supplyEndpoint())));
    }

    private void onRequest(CmRequest incoming) {
        try {
            enqueue(incoming);
        } catch (DatException e) {
            incoming.refuse();
            String reason = "a request from " + incoming.remoteAddress() + " for qualifier " + qualifier
                    + " was refused: " + e.getMessage();
            switch (e.type()) {
                case QUEUE_FULL -> {
                    dispatcher.countOverflow();
                    adapter.reportAsync(EventType.DISPATCHER_OVERFLOW, dispatcher, reason);
                }
                case INVALID_STATE -> adapter.log.connection(() -> reason);
                default -> adapter.log.warn(reason);
            }
        }
    }
}
