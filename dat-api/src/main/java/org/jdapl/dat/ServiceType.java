package org.jdapl.dat;

/** What kind of endpoint one is. */
public enum ServiceType {
    /** One peer, no loss, in order (RC). */
    RELIABLE,
    /**
     * Any number of peers, and messages of at most the {@linkplain AdapterAttributes#mtu MTU}, which may be lost (UD). One
     * that finds no receive, or one that is too short, is dropped. It has sends and receives only.
     */
    DATAGRAM
}
