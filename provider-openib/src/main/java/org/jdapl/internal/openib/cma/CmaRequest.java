package org.jdapl.internal.openib.cma;

import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.Scheduler;
import org.jspecify.annotations.Nullable;

/** A peer's request that has not been answered. While it waits, the kernel asks the peer for more time. */
final class CmaRequest implements CmRequest {
    private final CmaId id;
    private final CmaConnParams offer;
    private final Scheduler scheduler;
    private final IaAddress remoteAddress;
    private @Nullable CmaEvent withdrawal;

    CmaRequest(CmaId id, CmaConnParams offer, Scheduler scheduler) {
        this.id = id;
        this.offer = offer;
        this.scheduler = scheduler;
        remoteAddress = id.peer();
        id.onEvent(event -> withdrawal = event);
    }

    @Override
    public IaAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public byte[] privateData() {
        return offer.privateData();
    }

    @Override
    public CmConnection accept(CmEndpoint owner, byte[] privateData) {
        CmaConnection connection = new CmaConnection(id, scheduler, owner, privateData, "the peer at " + remoteAddress);
        if (withdrawal == null) {
            connection.accept(offer);
        } else {
            connection.failAccept(withdrawal.description());
        }
        return connection;
    }

    @Override
    public void reject(byte[] privateData) {
        id.reject(CmaWire.rejection(privateData));
        id.destroy();
    }

    @Override
    public void refuse() {
        id.reject(CmaWire.NO_DATA);
        id.destroy();
    }
}
