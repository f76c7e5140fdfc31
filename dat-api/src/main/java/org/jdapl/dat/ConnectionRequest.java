package org.jdapl.dat;

import java.util.Optional;

/**
 * A peer's request to connect (C's CR). Answer it once, from any thread. The answer closes the request, unless the call
 * throws. Closing an unanswered request rejects it.
 */
public interface ConnectionRequest extends DatObject {
    /** Returns the service point at which the request arrived. */
    ServicePoint servicePoint();

    /** Returns the address of the peer's adapter ({@code dat_cr_query}). */
    IaAddress remoteAddress();

    /** Returns a copy of the peer's private data, also after the request is closed ({@code dat_cr_query}). */
    byte[] privateData();

    /** Returns the service type of the peer's endpoint. Only an endpoint of the same type can accept the request. */
    ServiceType serviceType();

    /**
     * Returns the endpoint that came with the request: a reserved service point's, or one that the service point
     * created.
     */
    Optional<Endpoint> endpoint();

    /** Accepts onto the endpoint that came with the request, with no private data. */
    default void accept() {
        accept(new byte[0]);
    }

    /** Accepts onto the endpoint that came with the request ({@code dat_cr_accept} with no endpoint). */
    void accept(byte[] privateData);

    /** Accepts, with no private data. */
    default void accept(Endpoint endpoint) {
        accept(endpoint, new byte[0]);
    }

    /**
     * Accepts onto an unconnected endpoint of the same adapter ({@code dat_cr_accept}). The endpoint then gets
     * {@link EventType#ESTABLISHED}, or {@link EventType#REQUESTER_RESOLVED} if it is a datagram endpoint, or a
     * terminal event. A request that came with an endpoint cannot be accepted onto another.
     */
    void accept(Endpoint endpoint, byte[] privateData);

    /** Rejects, with no private data. */
    default void reject() {
        reject(new byte[0]);
    }

    /**
     * Rejects ({@code dat_cr_reject}). The peer gets {@link EventType#PEER_REJECTED} with the data. A reserved endpoint
     * becomes unconnected, and one that the service point made is closed.
     */
    void reject(byte[] privateData);

    /**
     * Passes the request to this adapter's service point on the given qualifier, where it arrives as a new request
     * ({@code dat_cr_handoff}). The peer notices nothing. An endpoint that came with the request is treated as in a
     * reject.
     *
     * @throws DatException {@code INVALID_PARAMETER} if there is no such service point, {@code INVALID_STATE} if that
     *     service point does not take such a request, or {@code QUEUE_FULL}
     */
    void handOff(long qualifier);
}
