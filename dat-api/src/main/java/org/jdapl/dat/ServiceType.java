package org.jdapl.dat;

/** The transport service of an endpoint. */
public enum ServiceType {
    /** One peer, no loss, in order (RC). */
    RELIABLE,
    /**
     * Any number of peers, and messages of at most the {@linkplain AdapterAttributes#mtu MTU}, which may be lost (UD).
     * A datagram is dropped if no receive is posted, or if the receive is too short. The only operations are sends and
     * receives.
     */
    DATAGRAM
}
