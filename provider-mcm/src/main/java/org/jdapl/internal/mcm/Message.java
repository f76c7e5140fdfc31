package org.jdapl.internal.mcm;

/**
 * A message of the handshake, in no particular format.
 *
 * @param resends how often it has been sent before, for formats that say so
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared, and their data is never changed.
record Message(Op op, Party source, Party destination, Offer offer, byte[] privateData, int resends) {
    static final byte[] NO_DATA = {};

    /** What a message says, by C's names. */
    enum Op {
        /** The active side asks for a connection. */
        REQ,
        /** The passive side has accepted. */
        REP,
        /** The listening application says no. */
        REJ_USER,
        /** The sender cannot go on with this connection, or knows nothing of it. */
        REJ_CM,
        /** The active side is ready. */
        RTU,
        /** The sender has stopped its queue pair and asks the other to. */
        DREQ,
        /** The other has stopped too. */
        DREP;

        boolean carriesPrivateData() {
            return this == REQ || this == REP || this == REJ_USER;
        }
    }

    /**
     * What the sender can do.
     *
     * @param mtu in bytes, or 0 if it is not stated
     */
    record Offer(int mtu, int rdmaReadsIn) {
        static final Offer NONE = new Offer(0, 0);
    }

    /** Returns an answer that needs no connection on this side. */
    Message answer(Op answer, Party from, byte[] data) {
        return new Message(answer, from, source, Offer.NONE, data, 0);
    }

    Message resent() {
        return new Message(op, source, destination, offer, privateData, resends + 1);
    }
}
