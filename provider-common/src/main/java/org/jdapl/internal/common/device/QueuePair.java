package org.jdapl.internal.common.device;

import org.jdapl.dat.Endpoint;
import org.jdapl.internal.common.device.address.FabricAddress;

/** Carries out the work of two queues. */
public interface QueuePair {
    /** The room for the global route header in front of each received datagram. */
    int DATAGRAM_HEADER_BYTES = Endpoint.DATAGRAM_HEADER_BYTES;

    int number();

    /** Returns another number only for a {@link SplitQueuePair}. */
    default int transmitterNumber() {
        return number();
    }

    /** Ties a reliable queue pair to its peer and makes it ready to send and receive, without waiting for the peer. */
    void connect(ConnectParams terms);

    /** With the request queue's lock: starts the requests posted since the last call. They may finish at once. */
    void submitRequests();

    /** With the receive queue's lock: takes the receives posted since the last call. */
    void submitReceives();

    /**
     * Waits until the receives submitted so far can take a datagram, on a device where that takes time. The caller holds no
     * queue lock, and this call may race with {@link #close}.
     */
    default void awaitReceivesPosted() {}

    /**
     * With the request queue's lock: the caller needs to hear of all requests posted so far, suppressed ones too. The
     * device reports those that have finished now, and the others as its completion queue progresses.
     */
    void reportAllRequests();

    /**
     * Reports the work that has finished, and gives up the rest, which the caller flushes. Afterwards the device touches
     * neither the queues nor their memory, serves no peer, and ignores submissions. May be repeated.
     */
    void stop();

    /** Makes a stopped datagram queue pair, whose queues have been flushed, as good as new under the same number. */
    void restart();

    /** Frees a stopped queue pair. */
    void close();

    /**
     * What a handshake has agreed on.
     *
     * @param local the address that the peer was given for this side
     * @param mtu in bytes
     */
    record ConnectParams(
            FabricAddress local,
            FabricAddress peer,
            int peerQueuePair,
            int mtu,
            int rdmaReadsIn,
            int rdmaReadsOut,
            Duty duty) {
        public ConnectParams(
                FabricAddress local,
                FabricAddress peer,
                int peerQueuePair,
                int mtu,
                int rdmaReadsIn,
                int rdmaReadsOut) {
            this(local, peer, peerQueuePair, mtu, rdmaReadsIn, rdmaReadsOut, Duty.BOTH);
        }
    }

    /** What a reliable queue pair does on its connection. One that only receives leaves its request queue alone. */
    enum Duty {
        BOTH,
        TRANSMIT,
        RECEIVE
    }

    /** Hears from any thread, which may hold a queue lock, so it must not block. */
    interface Listener {
        /** The queue pair has failed outside its own work, say because the peer used a wrong key. */
        void broken(String reason);

        /**
         * The peer's adapter is gone. Not every device can tell.
         *
         * @param orderly whether the peer had stopped its queue pair first
         */
        void peerLeft(boolean orderly);
    }
}
