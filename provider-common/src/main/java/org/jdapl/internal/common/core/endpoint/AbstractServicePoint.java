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
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jdapl.internal.common.core.event.MutableEvent;
import org.jspecify.annotations.Nullable;

/** A service point, which listens on a qualifier and turns the CM's connection requests into events. */
abstract class AbstractServicePoint extends Resource implements ServicePoint {
    private final AdapterContext adapter;

    private final long qualifier;
    private final DatEvd dispatcher;
    private final ConnectionManager.Listener listener;

    /**
     * Starts to listen. A subclass must do nothing afterwards that can fail.
     *
     * @param others further objects whose close also closes the service point
     */
    AbstractServicePoint(AdapterContext adapter, long qualifier, DatEvd dispatcher, List<Resource> others) {
        super(Kind.SERVICE_POINT, adapter.root());
        this.adapter = adapter;
        this.qualifier = qualifier;
        this.dispatcher = dispatcher;
        listener = adapter.cm().listen(qualifier, this::onRequest);
        List<Resource> parents = new ArrayList<>(List.of(adapter.root(), dispatcher));
        parents.addAll(others);
        dependOn(parents);
    }

    /** Returns the adapter's service point on a qualifier, or throws. */
    static AbstractServicePoint on(AdapterContext adapter, long qualifier) {
        Resource root = adapter.root();
        return root.dependents(AbstractServicePoint.class)
                .filter(servicePoint -> servicePoint.qualifier == qualifier)
                .findAny()
                .orElseThrow(() -> Checks.invalid(root + " has no service point on qualifier " + qualifier));
    }

    /** Tells whether the service point takes a request of this service type now. */
    abstract boolean accepts(ServiceType type);

    /** Returns the endpoint that comes with a request, in the matching pending state, or null if none does. */
    abstract @Nullable DatEp supplyEndpoint();

    @Override
    public final InterfaceAdapter adapter() {
        return adapter.interfaceAdapter();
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
    protected void release() {
        assert holdsControlLock();
        listener.close();
    }

    /** Queues a request, or throws and changes nothing. */
    final void enqueue(CmRequest incoming) {
        assert holdsControlLock();
        if (!accepts(incoming.serviceType())) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    this + " has had its one request, or has no endpoint for a " + incoming.serviceType() + " one");
        }
        if (dispatcher.size() >= dispatcher.capacity()) {
            throw new DatException(
                    ReturnType.QUEUE_FULL, dispatcher + " is at its capacity of " + dispatcher.capacity());
        }
        dispatcher.add(MutableEvent.connectionRequest(new DatCr(adapter, this, incoming, supplyEndpoint())));
    }

    private void onRequest(CmRequest incoming) {
        assert holdsControlLock();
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
                case INVALID_STATE -> adapter.log().connection(() -> reason);
                default -> adapter.log().warn(reason);
            }
        }
    }
}
