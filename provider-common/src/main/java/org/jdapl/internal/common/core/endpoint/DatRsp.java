package org.jdapl.internal.common.core.endpoint;

import java.util.List;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.ReservedServicePoint;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.core.DatIa;
import org.jdapl.internal.common.core.event.DatEvd;

/** A reserved service point. */
public final class DatRsp extends AbstractServicePoint implements ReservedServicePoint {
    private final DatEp endpoint;
    private boolean used;

    public DatRsp(DatIa adapter, long qualifier, DatEvd dispatcher, DatEp endpoint) {
        super(adapter, qualifier, dispatcher, List.of(endpoint));
        this.endpoint = endpoint;
        endpoint.resources().stateMachine.setState(EndpointState.RESERVED);
    }

    @Override
    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    boolean accepts(ServiceType type) {
        return !used && type == ServiceType.RELIABLE;
    }

    @Override
    DatEp supplyEndpoint() {
        used = true;
        endpoint.resources().stateMachine.setState(EndpointState.PASSIVE_CONNECTION_PENDING);
        return endpoint;
    }

    @Override
    public void release() {
        if (!used) {
            endpoint.resources().stateMachine.setState(EndpointState.UNCONNECTED);
        }
        super.release();
    }
}
