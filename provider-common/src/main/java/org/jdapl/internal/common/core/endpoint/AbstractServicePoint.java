package org.jdapl.internal.common.core.endpoint;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EndpointState;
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
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/** A service point, which listens on a qualifier and turns the CM's connection requests into events. */
public abstract class AbstractServicePoint extends Resource implements ServicePoint {
    private final AdapterContext adapter;

    private final long qualifier;
    private final DatEvd dispatcher;
    private final ConnectionManager.Listener listener;
    private final @Nullable EndpointConfig config;

    /** The requests whose endpoints have yet to be created. A worker thread serves them one at a time, in order. */
    private final Queue<CmRequest> awaitingEndpoints = new ArrayDeque<>(0);

    private boolean creatingEndpoint;

    /**
     * Starts to listen. A subclass must do nothing afterwards that can fail.
     *
     * @param config of the endpoint that is created for each request, or null if none is
     * @param others further objects whose close also closes the service point
     */
    AbstractServicePoint(
            AdapterContext adapter,
            long qualifier,
            DatEvd dispatcher,
            @Nullable EndpointConfig config,
            List<Resource> others) {
        super(Kind.SERVICE_POINT, adapter.root());
        this.adapter = adapter;
        this.qualifier = qualifier;
        this.dispatcher = dispatcher;
        this.config = config;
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

    /** Returns the endpoint that was reserved for a request, in the matching pending state, or null if none was. */
    abstract @Nullable DatEp takeReservedEndpoint();

    final boolean createsEndpoints() {
        return config != null;
    }

    /** Waits without the control lock until the CM listens. Otherwise it closes this service point and throws. */
    public final void awaitBound() {
        try (Rollback rollback = new Rollback()) {
            rollback.add(this::closeNow);
            await(listener.bound(), List.of(this));
            rollback.commit();
        }
    }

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
        retainUntil(listener.closed());
        awaitingEndpoints.forEach(CmRequest::refuse);
        awaitingEndpoints.clear();
    }

    /**
     * Queues a request, or throws and changes nothing. The caller does not hold the control lock.
     *
     * @param takeOver runs under the control lock just before the request is queued, and may throw to prevent that
     */
    final void enqueue(CmRequest incoming, Runnable takeOver) {
        if (config == null) {
            synchronized (control) {
                requireOpen();
                requireRoom(incoming);
                takeOver.run();
                addEvent(incoming, takeReservedEndpoint());
            }
        } else {
            DatEp.create(config, List.of(this), endpoint -> {
                if (incoming != awaitingEndpoints.peek()) {
                    requireRoom(incoming);
                }
                takeOver.run();
                endpoint.stateMachine().setState(EndpointState.TENTATIVE_CONNECTION_PENDING);
                addEvent(incoming, endpoint);
            });
        }
    }

    private void onRequest(CmRequest incoming) {
        assert holdsControlLock();
        try {
            requireRoom(incoming);
        } catch (DatException e) {
            refuse(incoming, e);
            return;
        }
        if (config == null) {
            addEvent(incoming, takeReservedEndpoint());
        } else {
            awaitingEndpoints.add(incoming);
            createNextEndpoint();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    private void createNextEndpoint() {
        assert holdsControlLock();
        CmRequest incoming = awaitingEndpoints.peek();
        if (incoming == null || creatingEndpoint) {
            return;
        }
        creatingEndpoint = true;
        calls.submit(() -> {
                    enqueue(incoming, awaitingEndpoints::remove);
                    return incoming;
                })
                .whenComplete((queued, error) -> adapter.scheduler().execute(() -> {
                    creatingEndpoint = false;
                    if (error != null && awaitingEndpoints.remove(incoming)) {
                        refuse(incoming, Futures.failureIn(error));
                    }
                    createNextEndpoint();
                }));
    }

    /**
     * Only requests count against the dispatcher's capacity, so that a server which is busy with completions refuses
     * nobody.
     */
    private void requireRoom(CmRequest incoming) {
        assert holdsControlLock();
        if (!accepts(incoming.serviceType())) {
            throw new DatException(
                    ReturnType.INVALID_STATE,
                    this
                            + (incoming.serviceType() == ServiceType.RELIABLE
                                    ? " is reserved for one connection request, and has already received it"
                                    : " supplies only reliable endpoints, and the request is from a "
                                            + incoming.serviceType() + " endpoint"));
        }
        if (dispatcher.queuedRequests() + awaitingEndpoints.size() >= dispatcher.capacity()) {
            throw new DatException(
                    ReturnType.QUEUE_FULL,
                    dispatcher + " is at its capacity of " + dispatcher.capacity() + " waiting requests");
        }
    }

    private void addEvent(CmRequest incoming, @Nullable DatEp supplied) {
        dispatcher.addRequest(MutableEvent.connectionRequest(new DatCr(adapter, this, incoming, supplied)));
    }

    private void refuse(CmRequest incoming, DatException cause) {
        assert holdsControlLock();
        incoming.refuse();
        String reason = "a request from " + incoming.remoteAddress() + " for qualifier " + qualifier + " was refused: "
                + cause.getMessage();
        switch (cause.type()) {
            case QUEUE_FULL -> {
                dispatcher.countOverflow();
                adapter.reportAsync(EventType.DISPATCHER_OVERFLOW, dispatcher, reason);
            }
            case INVALID_STATE -> adapter.log().connection(() -> reason);
            default -> adapter.log().warn(reason);
        }
    }
}
