package org.jdapl.internal.common.core;

import java.util.List;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.ReservedServicePoint;
import org.jdapl.dat.ServiceType;

/** A reserved service point. */
final class ReservedListening extends Listening implements ReservedServicePoint {
    private final LocalEndpoint endpoint;
    private boolean used;

    ReservedListening(Adapter adapter, long qualifier, Dispatcher dispatcher, LocalEndpoint endpoint) {
        super(adapter, qualifier, dispatcher, List.of(endpoint));
        this.endpoint = endpoint;
        endpoint.parts().connector.setState(EndpointState.RESERVED);
    }

    @Override
    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    boolean takes(ServiceType type) {
        return !used && type == ServiceType.RELIABLE;
    }

    @Override
    LocalEndpoint supplyEndpoint() {
        used = true;
        endpoint.parts().connector.setState(EndpointState.PASSIVE_CONNECTION_PENDING);
        return endpoint;
    }

    @Override
    void release() {
        if (!used) {
            endpoint.parts().connector.setState(EndpointState.UNCONNECTED);
        }
        super.release();
    }
}
