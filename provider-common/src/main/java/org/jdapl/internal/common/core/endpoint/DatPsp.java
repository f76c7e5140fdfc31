package org.jdapl.internal.common.core.endpoint;

import java.util.List;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jspecify.annotations.Nullable;

/** A public service point (PSP). If it has an endpoint configuration, it creates an endpoint for each request. */
public final class DatPsp extends AbstractServicePoint implements PublicServicePoint {
    public DatPsp(AdapterContext adapter, long qualifier, DatEvd dispatcher, @Nullable EndpointConfig config) {
        super(adapter, qualifier, dispatcher, config, config == null ? List.of() : config.parents());
    }

    @Override
    boolean accepts(ServiceType type) {
        return !createsEndpoints() || type == ServiceType.RELIABLE;
    }

    @Override
    @Nullable
    DatEp takeReservedEndpoint() {
        return null;
    }
}
