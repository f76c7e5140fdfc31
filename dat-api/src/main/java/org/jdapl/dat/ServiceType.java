package org.jdapl.dat;

/** The transport service of an endpoint. */
public enum ServiceType {
    /**
     * The endpoint is connected to one peer, and data arrives in order and without loss (a reliable connection, RC, in
     * verbs).
     */
    RELIABLE,
    /**
     * The endpoint exchanges messages with any number of peers, and a message may be lost (unreliable datagram, UD, in
     * verbs). The only operations are sends and receives, and a message has at most {@link AdapterAttributes#mtu}
     * bytes. A datagram is dropped if the receiver has no receive posted, or if the receive is too short.
     */
    DATAGRAM
}
