package org.jdapl.internal.common.core;

import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServicePoint;
import org.jdapl.internal.common.handshake.IncomingRequest;

/** A connection request, which closes when it is answered. */
final class PendingRequest extends Resource implements ConnectionRequest {
    private final Adapter adapter;
    private final Listening servicePoint;
    private final IncomingRequest incoming;
    private final IaAddress remoteAddress;
    private final byte[] privateData;
    private boolean answered;

    PendingRequest(Adapter adapter, Listening servicePoint, IncomingRequest incoming) {
        super(Kind.CONNECTION_REQUEST, adapter.control);
        this.adapter = adapter;
        this.servicePoint = servicePoint;
        this.incoming = incoming;
        remoteAddress = incoming.remoteAddress();
        privateData = incoming.privateData();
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
    public void accept(Endpoint endpoint, byte[] data) {
        answer(() -> sibling(endpoint, ReliableEndpoint.class).connection.accept(incoming, data));
    }

    @Override
    public void reject(byte[] data) {
        answer(() -> incoming.reject(Checks.privateData(data, adapter.handshake)));
    }

    @Override
    public void close() {
        synchronized (control) {
            if (!isClosed()) {
                reject();
            }
        }
    }

    /** With the control lock: refuses a request that the application never saw, or whose adapter is closing. */
    @Override
    void release() {
        if (!answered) {
            incoming.refuse();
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
