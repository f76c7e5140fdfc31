package org.jdapl.dat;

import java.util.Optional;

/**
 * A peer's wish to connect (C's CR). Answer it once, from any thread; that closes it. Closing it unanswered rejects it.
 * An answer that throws leaves it open.
 */
public interface ConnectionRequest extends DatObject {
    /** Returns the service point that it came to. */
    ServicePoint servicePoint();

    /** Returns the address of the peer's adapter ({@code dat_cr_query}). */
    IaAddress remoteAddress();

    /** Returns a copy of the peer's private data, also after the request is closed ({@code dat_cr_query}). */
    byte[] privateData();

    /** Returns the kind of the peer's endpoint. It can be accepted only onto one of the same kind. */
    ServiceType serviceType();

    /** Returns the endpoint that came with it: that of a reserved service point, or one that the service point made. */
    Optional<Endpoint> endpoint();

    /** Accepts onto the endpoint that came with it, with no private data. */
    default void accept() {
        accept(new byte[0]);
    }

    /** Accepts onto the endpoint that came with it ({@code dat_cr_accept} with no endpoint). */
    void accept(byte[] privateData);

    /** Accepts, with no private data. */
    default void accept(Endpoint endpoint) {
        accept(endpoint, new byte[0]);
    }

    /**
     * Accepts onto an unconnected endpoint of the same adapter ({@code dat_cr_accept}). The endpoint then gets
     * {@link EventType#ESTABLISHED}, or a datagram one {@link EventType#REQUESTER_RESOLVED}, or a terminal event. A request
     * that came with an endpoint takes no other.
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
     * Passes it to the service point of this adapter that has a qualifier, where it arrives as a new request ({@code
     * dat_cr_handoff}). The peer notices nothing. An endpoint that came with it fares as in a reject.
     *
     * @throws DatException {@code INVALID_PARAMETER} if there is no such service point, {@code INVALID_STATE} if that one
     *     takes no such request, or {@code QUEUE_FULL}
     */
    void handOff(long qualifier);
}
