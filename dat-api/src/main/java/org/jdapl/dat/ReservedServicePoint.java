package org.jdapl.dat;

/**
 * A listener that takes one request, for one endpoint, and refuses all later ones (C's RSP). Closing it ({@code
 * dat_rsp_free}) before that request makes the endpoint unconnected again. It closes with the endpoint.
 */
public interface ReservedServicePoint extends ServicePoint {
    /** Returns the endpoint that it was created for ({@code dat_rsp_query}). */
    Endpoint endpoint();
}
