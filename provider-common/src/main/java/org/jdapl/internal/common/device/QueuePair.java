package org.jdapl.internal.common.device;

import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.Endpoint;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.work.PlainRequest;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.Futures;
import org.jspecify.annotations.Nullable;

/** A queue pair (QP): the device's object that carries out the work in a request queue and a receive queue. */
public interface QueuePair {
    /** The room for the global route header in front of each received datagram. */
    int DATAGRAM_HEADER_BYTES = Endpoint.DATAGRAM_HEADER_BYTES;

    int number();

    /**
     * Returns the number of the queue pair that transmits. Only in a {@link SplitQueuePair} does it differ from
     * {@link #number}.
     */
    default int transmitterNumber() {
        return number();
    }

    /**
     * Starts to connect an RC queue pair to its peer. The caller holds the control lock, so this does not wait. It
     * throws what it can tell at once, and {@link #connected} reports the rest.
     */
    void connect(ConnectParams params);

    /** Returns a future that completes, on any thread, when the last {@link #connect} has succeeded or failed. */
    default CompletableFuture<Void> connected() {
        return Futures.done();
    }

    /**
     * Starts the requests posted since the last call, which may finish at once. The caller holds the request queue's
     * lock.
     */
    void submitRequests();

    /**
     * Starts a {@linkplain PlainRequest plain} send, if that is possible at once and no request is queued ahead of it. The
     * send is not in the request queue yet. After a success the caller posts it there, without calling {@link
     * #submitRequests}. The caller holds the request queue's lock, and has checked that the memory is open.
     */
    default boolean trySend(Registration memory, long address, int length, boolean suppressed) {
        return false;
    }

    /** Tells whether {@link #tryTransfer} can ever succeed. */
    default boolean transfersAtOnce() {
        return false;
    }

    /**
     * Carries out an RDMA read or write that is not in the request queue, and tells whether it has succeeded. That queue has
     * no unfinished request, and the caller holds its lock. After a failure the caller posts the request as usual, so some
     * bytes may be moved twice.
     */
    default boolean tryTransfer(WorkRequest request) {
        return false;
    }

    /** Tells whether {@link #mapPeerRegion} can ever succeed. */
    default boolean mapsPeerRegions() {
        return false;
    }

    /**
     * Returns memory of the peer that this queue pair may write, if the peer has shared it with this process, and
     * otherwise null. A peer shares an allocated region shortly after the first RDMA on it. The caller holds no lock.
     */
    default @Nullable PeerMemory mapPeerRegion(int key, long address, int length) {
        return null;
    }

    /** Hands the device the receives posted since the last call. The caller holds the receive queue's lock. */
    void submitReceives();

    /**
     * Waits until the receives submitted so far can take a datagram, on a device where that takes time. The caller holds no
     * queue lock, and this call may race with {@link #close}.
     */
    default void awaitReceivesPosted() {}

    /**
     * Asks for a report of every request posted so far, suppressed ones included. The device reports finished requests
     * now, and the others as its completion queue progresses. The caller holds the request queue's lock.
     */
    void reportAllRequests();

    /**
     * Runs an action, under the request queue's lock, once the peer has all the requests, which have finished. On most
     * devices that is so already. The caller holds that lock. The action need not run if the connection ends first.
     */
    default void whenDelivered(Runnable action) {
        action.run();
    }

    /**
     * Waits until one more send has finished, if sends are held back because their receiver has no room. The caller holds
     * no queue lock, and this call may race with {@link #close}.
     *
     * @return false if no send was held back, or if none finished within the device's timeout
     */
    default boolean awaitBlockedSend() {
        return false;
    }

    /**
     * Starts to stop the queue pair, which from now on takes no new work from the peer and ignores submissions. The
     * caller holds the control lock, so this does not wait. A second call does nothing.
     */
    void stop();

    /**
     * Returns a future that completes, on any thread and within the device's own deadline, when {@link #stop} has taken
     * effect. The device has then reported the work that finished, and touches neither the queues nor their memory. The
     * caller flushes the rest. The future never fails.
     */
    default CompletableFuture<Void> stopped() {
        return Futures.done();
    }

    /**
     * Tells whether the oldest unfinished request is known to wait for the peer to post a receive. The caller holds the
     * request queue's lock. This serves error messages and JMX.
     */
    default boolean waitsForPeersReceive() {
        return false;
    }

    /**
     * Resets a stopped UD queue pair, whose queues have been flushed, so that it works again under the same number. It
     * throws {@code MODEL_NOT_SUPPORTED} if the device never can, and {@code INVALID_STATE} if the device is dead.
     */
    void restart();

    /** Frees a stopped queue pair. */
    void close();

    /**
     * The parameters of a connection, as the connection managers have negotiated them. The order of the components is
     * part of the proxy's wire format.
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

    /**
     * The directions that an RC queue pair serves on its connection. A queue pair that only receives ignores its
     * request queue. The names of the constants are part of the proxy's wire format.
     */
    enum Duty {
        BOTH,
        TRANSMIT,
        RECEIVE
    }

    /**
     * Is told of a queue pair's asynchronous events. It may be called on any thread, even under a queue lock, so it
     * must not block.
     */
    interface Listener {
        /** Reports a QP error that no local work request caused, such as a peer's access with a wrong key. */
        void broken(String reason);

        /**
         * Reports that the peer's adapter is gone. Not every device can tell.
         *
         * @param orderly whether the peer had stopped its queue pair first
         */
        void peerLeft(boolean orderly);

        /** Reports that the connection cannot go on, for a cause that is not known to be the peer's end. */
        default void peerUnreachable(String reason) {
            peerLeft(false);
        }
    }
}
