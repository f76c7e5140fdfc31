package org.jdapl.dat;

import java.util.Optional;

/**
 * A peer's request to connect (C's connection request, CR), which arrives in a {@link EventType#CONNECTION_REQUEST}
 * event. Answer the request once, from any thread, by accepting it, rejecting it or handing it off. An answer closes
 * the request, unless the call throws. Closing an unanswered request rejects it.
 *
 * <p>The request and its answer can each carry <em>private data</em>: up to
 * {@link AdapterAttributes#maxPrivateDataSize} bytes that the application chooses.
 */
public interface ConnectionRequest extends DatObject {
    /** Returns the service point at which the request arrived. */
    ServicePoint servicePoint();

    /** Returns the address of the peer's adapter ({@code dat_cr_query}). */
    IaAddress remoteAddress();

    /** Returns a copy of the peer's private data, even after the request is closed ({@code dat_cr_query}). */
    byte[] privateData();

    /** Returns the service type of the peer's endpoint. Only an endpoint of the same type can accept the request. */
    ServiceType serviceType();

    /**
     * Returns the local endpoint that came with the request. That is the endpoint of a reserved service point, or the
     * endpoint that a public service point created for this request. The result is empty if the service point supplies
     * no endpoints.
     */
    Optional<Endpoint> endpoint();

    /** Accepts the request onto its own {@link #endpoint}, with no private data. */
    default void accept() {
        accept(new byte[0]);
    }

    /** Accepts the request onto its own {@link #endpoint} ({@code dat_cr_accept} with no endpoint). */
    void accept(byte[] privateData);

    /** Accepts the request as {@link #accept(Endpoint, byte[])} does, with no private data. */
    default void accept(Endpoint endpoint) {
        accept(endpoint, new byte[0]);
    }

    /**
     * Accepts the request, and starts to connect the given endpoint to the peer ({@code dat_cr_accept}). The endpoint
     * must be unconnected, and belong to the same adapter. A request that came with an {@link #endpoint} cannot be
     * accepted onto another endpoint.
     *
     * <p>On success the endpoint gets {@link EventType#ESTABLISHED}, or {@link EventType#REQUESTER_RESOLVED} if it is a
     * datagram endpoint. On failure the endpoint gets a {@linkplain EventType#isTerminal terminal} event.
     */
    void accept(Endpoint endpoint, byte[] privateData);

    /** Rejects the request, with no private data. */
    default void reject() {
        reject(new byte[0]);
    }

    /**
     * Rejects the request ({@code dat_cr_reject}). The peer gets {@link EventType#PEER_REJECTED} with the private data.
     * The endpoint of a reserved service point becomes unconnected, and an endpoint that a public service point created
     * for the request is closed.
     */
    void reject(byte[] privateData);

    /**
     * Passes the request to another service point of this adapter, where it arrives as a new request
     * ({@code dat_cr_handoff}). The peer is not told. An endpoint that came with the request is treated as in
     * {@link #reject(byte[])}.
     *
     * @throws DatException {@code INVALID_PARAMETER} if no service point of this adapter listens on the qualifier,
     *     {@code INVALID_STATE} if that service point cannot take such a request, or {@code QUEUE_FULL} if its
     *     dispatcher is full
     */
    void handOff(long qualifier);
}
