package org.jdapl.dat;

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

    /** Accepts, with no private data. */
    default void accept(Endpoint endpoint) {
        accept(endpoint, new byte[0]);
    }

    /**
     * Accepts onto an unconnected endpoint of the same adapter ({@code dat_cr_accept}). The endpoint then gets
     * {@link EventType#ESTABLISHED} or a terminal event.
     */
    void accept(Endpoint endpoint, byte[] privateData);

    /** Rejects, with no private data. */
    default void reject() {
        reject(new byte[0]);
    }

    /** Rejects ({@code dat_cr_reject}). The peer gets {@link EventType#PEER_REJECTED} with the data. */
    void reject(byte[] privateData);
}
