package org.jdapl.internal.common.core.endpoint;

import org.jdapl.dat.EndpointOptions;

/** A protection zone, as an endpoint that is moved into it by a modify sees it. */
public interface EndpointFactory {
    /** Checks the options of an endpoint in this zone. The caller holds the control lock. */
    EndpointConfig configure(EndpointOptions options);
}
