package org.jdapl.internal.common.core.endpoint;

import java.util.List;
import java.util.Optional;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServicePoint;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.base.Checks;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/** A connection request (CR), which closes when it is answered or handed off. */
final class DatCr extends Resource implements ConnectionRequest {
    private final AdapterContext adapter;
    private final ServicePoint servicePoint;
    private final CmRequest incoming;
    private final IaAddress remoteAddress;
    private final byte[] privateData;
    private final ServiceType serviceType;
    private final @Nullable DatEp supplied;
    private boolean answered;

    DatCr(AdapterContext adapter, ServicePoint servicePoint, CmRequest incoming, @Nullable DatEp supplied) {
        super(Kind.CONNECTION_REQUEST, adapter.root());
        this.adapter = adapter;
        this.servicePoint = servicePoint;
        this.incoming = incoming;
        this.supplied = supplied;
        remoteAddress = incoming.remoteAddress();
        privateData = incoming.privateData();
        serviceType = incoming.serviceType();
        dependOn(supplied == null ? List.of(adapter.root()) : List.of(adapter.root(), supplied));
    }

    @Override
    public ServicePoint servicePoint() {
        return servicePoint;
    }

    @Override
    public IaAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public byte[] privateData() {
        return privateData.clone();
    }

    @Override
    public ServiceType serviceType() {
        return serviceType;
    }

    @Override
    public Optional<Endpoint> endpoint() {
        return Optional.ofNullable(supplied);
    }

    @Override
    public void accept(byte[] data) {
        requireOpen();
        accept(
                endpoint()
                        .orElseThrow(() -> new DatException(
                                ReturnType.INVALID_STATE, this + " came with no endpoint; pass one to accept")),
                data);
    }

    @Override
    public void accept(Endpoint endpoint, byte[] data) {
        CmStart start;
        synchronized (control) {
            requireUnanswered();
            DatEp ours = sibling(endpoint, DatEp.class);
            byte[] reply = Checks.privateData(data, adapter.attributes());
            if (supplied != null && ours != supplied) {
                throw Checks.invalid(this + " came with " + supplied + ", and cannot be accepted on another endpoint");
            }
            if (ours.options().serviceType() != serviceType) {
                throw new DatException(
                        ReturnType.INVALID_HANDLE,
                        this + " is from a " + serviceType + " endpoint, and " + ours + " is "
                                + ours.options().serviceType() + "; accept it on an endpoint of the same service type");
            }
            if (supplied == null) {
                ours.requireState("accept a request", EndpointState.UNCONNECTED);
            }
            start = ours.stateMachine().accept(incoming, reply);
            answered = true;
            if (start.isTakenOn()) {
                closeNow();
                return;
            }
        }
        try (Rollback rollback = new Rollback()) {
            rollback.add(this::reopen);
            start.await();
            rollback.commit();
        }
        closeNow();
    }

    @Override
    public void reject(byte[] data) {
        synchronized (control) {
            requireUnanswered();
            incoming.reject(Checks.privateData(data, adapter.attributes()));
            answered = true;
            closeNow();
        }
        awaitSuppliedEndpoint();
    }

    @Override
    public void handOff(long qualifier) {
        AbstractServicePoint successor;
        synchronized (control) {
            requireUnanswered();
            successor = AbstractServicePoint.on(adapter, qualifier);
        }
        successor.enqueue(incoming, () -> {
            requireUnanswered();
            answered = true;
            closeNow();
        });
        awaitSuppliedEndpoint();
    }

    @Override
    public void close() {
        synchronized (control) {
            if (!isClosed() && !answered) {
                incoming.reject(new byte[0]);
                answered = true;
                closeNow();
            }
        }
        awaitSuppliedEndpoint();
    }

    /**
     * Refuses the connection if the request was not answered, because the application never saw it or the adapter is
     * closing. Also frees an endpoint that still waits for the answer.
     */
    @Override
    protected void release() {
        assert holdsControlLock();
        if (!answered) {
            incoming.refuse();
        }
        if (supplied != null && supplied.state() == EndpointState.TENTATIVE_CONNECTION_PENDING) {
            supplied.closeNow();
        } else if (supplied != null && supplied.state() == EndpointState.PASSIVE_CONNECTION_PENDING) {
            supplied.stateMachine().setState(EndpointState.UNCONNECTED);
        }
    }

    private void requireUnanswered() {
        assert holdsControlLock();
        if (isClosed() || answered) {
            throw closedFailure();
        }
    }

    /** Takes back an accept that the CM has refused. */
    private void reopen() {
        synchronized (control) {
            answered = false;
            if (isClosed()) {
                incoming.refuse();
            }
        }
    }

    /** Waits until the endpoint that has closed with this request is freed. */
    private void awaitSuppliedEndpoint() {
        if (supplied != null && supplied.isClosed()) {
            supplied.awaitFreed();
        }
    }
}
