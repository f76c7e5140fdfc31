package org.jdapl.internal.openib.cma;

import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/** A peer's request that has not been answered. Until the answer, the kernel asks the peer for more time. */
final class CmaRequest implements CmRequest {
    private final CmaId id;
    private final CmaConnParams params;
    private final Scheduler scheduler;
    private final Log log;
    private final IaAddress remoteAddress;

    /** The event that ended the request before it was answered, if there was one. */
    private @Nullable CmaEvent withdrawal;

    CmaRequest(CmaId id, CmaConnParams params, Scheduler scheduler, Log log) {
        this.id = id;
        this.params = params;
        this.scheduler = scheduler;
        this.log = log;
        remoteAddress = id.peer();
        watchForWithdrawal();
    }

    @Override
    public IaAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public byte[] privateData() {
        return params.privateData();
    }

    @Override
    public CmConnection accept(CmEndpoint owner, byte[] privateData) {
        assert scheduler.holdsControlLock();
        CmaConnection connection =
                new CmaConnection(id, scheduler, log, owner, privateData, "the peer at " + remoteAddress);
        if (withdrawal == null) {
            try (Rollback rollback = new Rollback()) {
                rollback.add(this::watchForWithdrawal);
                connection.accept(params);
                rollback.commit();
            }
        } else {
            connection.failAccept("the request has already ended with " + withdrawal.description());
        }
        return connection;
    }

    @Override
    public void reject(byte[] privateData) {
        assert scheduler.holdsControlLock();
        id.reject(CmaWire.rejection(privateData));
        id.destroy();
    }

    @Override
    public void refuse() {
        assert scheduler.holdsControlLock();
        id.reject(CmaWire.NO_DATA);
        id.destroy();
    }

    private void watchForWithdrawal() {
        id.onEvent(event -> withdrawal = event);
    }
}
