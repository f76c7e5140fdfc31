package org.jdapl.dat;

/**
 * A listener that takes a single connection request, for one given endpoint, and refuses all later requests (C's
 * reserved service point, RSP). If you close the service point ({@code dat_rsp_free}) before a request arrives, the
 * endpoint becomes unconnected again. Closing the endpoint also closes the service point.
 */
public interface ReservedServicePoint extends ServicePoint {
    /** Returns the endpoint that this service point was created for ({@code dat_rsp_query}). */
    Endpoint endpoint();
}
