package org.jdapl.internal.common.core.endpoint;

import java.util.List;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.ReservedServicePoint;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.event.DatEvd;

/** A reserved service point (RSP), which takes one request for one endpoint. */
public final class DatRsp extends AbstractServicePoint implements ReservedServicePoint {
    private final DatEp endpoint;
    private boolean used;

    public DatRsp(AdapterContext adapter, long qualifier, DatEvd dispatcher, DatEp endpoint) {
        super(adapter, qualifier, dispatcher, null, List.of(endpoint));
        this.endpoint = endpoint;
        endpoint.stateMachine().setState(EndpointState.RESERVED);
    }

    @Override
    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    boolean accepts(ServiceType type) {
        assert holdsControlLock();
        return !used && type == ServiceType.RELIABLE;
    }

    @Override
    DatEp takeReservedEndpoint() {
        assert holdsControlLock();
        used = true;
        endpoint.stateMachine().setState(EndpointState.PASSIVE_CONNECTION_PENDING);
        return endpoint;
    }

    @Override
    protected void release() {
        assert holdsControlLock();
        if (!used) {
            endpoint.stateMachine().setState(EndpointState.UNCONNECTED);
        }
        super.release();
    }
}
