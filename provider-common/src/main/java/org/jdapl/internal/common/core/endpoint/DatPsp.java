package org.jdapl.internal.common.core.endpoint;

import java.util.List;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.core.base.AdapterContext;
import org.jdapl.internal.common.core.event.DatEvd;
import org.jspecify.annotations.Nullable;

/** A public service point (PSP). If it has an endpoint configuration, it creates an endpoint for each request. */
public final class DatPsp extends AbstractServicePoint implements PublicServicePoint {
    private static final int FIRST_FREE_QUALIFIER = 1024;

    /** The highest qualifier for which every CM has a port of its own. */
    private static final int LAST_FREE_QUALIFIER = 64_535;

    private final @Nullable EndpointConfig config;

    public DatPsp(AdapterContext adapter, long qualifier, DatEvd dispatcher, @Nullable EndpointConfig config) {
        super(adapter, qualifier, dispatcher, config == null ? List.of() : config.parents());
        this.config = config;
    }

    /** Listens on the first free qualifier after the previous one, wrapping around at the end of the range. */
    public static DatPsp onNextFree(
            AdapterContext adapter, long previous, DatEvd dispatcher, @Nullable EndpointConfig config) {
        long qualifier = previous;
        for (int tried = FIRST_FREE_QUALIFIER; tried <= LAST_FREE_QUALIFIER; tried++) {
            qualifier = qualifier < FIRST_FREE_QUALIFIER || qualifier >= LAST_FREE_QUALIFIER
                    ? FIRST_FREE_QUALIFIER
                    : qualifier + 1;
            try {
                return new DatPsp(adapter, qualifier, dispatcher, config);
            } catch (DatException e) {
                if (e.type() != ReturnType.CONN_QUAL_IN_USE) {
                    throw e;
                }
            }
        }
        throw new DatException(
                ReturnType.CONN_QUAL_UNAVAILABLE,
                "all qualifiers from " + FIRST_FREE_QUALIFIER + " to " + LAST_FREE_QUALIFIER + " are in use");
    }

    @Override
    boolean accepts(ServiceType type) {
        return config == null || type == ServiceType.RELIABLE;
    }

    @Override
    @Nullable
    DatEp supplyEndpoint() {
        assert holdsControlLock();
        if (config == null) {
            return null;
        }
        DatEp endpoint = new DatEp(config);
        endpoint.stateMachine().setState(EndpointState.TENTATIVE_CONNECTION_PENDING);
        return endpoint;
    }
}
