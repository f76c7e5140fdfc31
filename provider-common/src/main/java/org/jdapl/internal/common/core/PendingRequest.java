package org.jdapl.internal.common.core;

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
import org.jdapl.internal.common.handshake.IncomingRequest;
import org.jspecify.annotations.Nullable;

/** A connection request, which closes when it is answered or handed off. */
final class PendingRequest extends Resource implements ConnectionRequest {
    private final Adapter adapter;
    private final Listening servicePoint;
    private final IncomingRequest incoming;
    private final IaAddress remoteAddress;
    private final byte[] privateData;
    private final ServiceType serviceType;
    private final @Nullable LocalEndpoint supplied;
    private boolean answered;

    /** With the control lock. */
    PendingRequest(
            Adapter adapter, Listening servicePoint, IncomingRequest incoming, @Nullable LocalEndpoint supplied) {
        super(Kind.CONNECTION_REQUEST, adapter.control);
        this.adapter = adapter;
        this.servicePoint = servicePoint;
        this.incoming = incoming;
        this.supplied = supplied;
        remoteAddress = incoming.remoteAddress();
        privateData = incoming.privateData();
        serviceType = incoming.serviceType();
        dependOn(supplied == null ? List.of(adapter) : List.of(adapter, supplied));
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
        answer(() -> {
            LocalEndpoint ours = sibling(endpoint, LocalEndpoint.class);
            byte[] reply = Checks.privateData(data, adapter);
            if (supplied != null && ours != supplied) {
                throw Checks.invalid(this + " came with " + supplied + ", and takes no other");
            }
            if (ours.options().serviceType() != serviceType) {
                throw new DatException(
                        ReturnType.INVALID_HANDLE,
                        this + " is from a " + serviceType + " endpoint, and " + ours + " is "
                                + ours.options().serviceType());
            }
            if (supplied == null) {
                ours.requireState("accept a request", EndpointState.UNCONNECTED);
            }
            ours.parts().connector.accept(incoming, reply);
        });
    }

    @Override
    public void reject(byte[] data) {
        answer(() -> incoming.reject(Checks.privateData(data, adapter)));
    }

    @Override
    public void handOff(long qualifier) {
        answer(() -> adapter.servicePointOn(qualifier).take(incoming));
    }

    @Override
    public void close() {
        synchronized (control) {
            if (!isClosed()) {
                reject();
            }
        }
    }

    /** Refuses a request that the application never saw, or whose adapter is closing, and frees an endpoint that still waits. */
    @Override
    void release() {
        if (!answered) {
            incoming.refuse();
        }
        if (supplied != null && supplied.state() == EndpointState.TENTATIVE_CONNECTION_PENDING) {
            supplied.closeNow();
        } else if (supplied != null && supplied.state() == EndpointState.PASSIVE_CONNECTION_PENDING) {
            supplied.parts().connector.setState(EndpointState.UNCONNECTED);
        }
    }

    private void answer(Runnable reply) {
        synchronized (control) {
            requireOpen();
            reply.run();
            answered = true;
            closeNow();
        }
    }
}
