package org.jdapl.internal.common.cm;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.os.Futures;

/**
 * The connection manager (CM) of one adapter. Callers hold the control lock, and so does the CM when it calls back. So
 * no method but {@link #free} waits.
 */
public interface ConnectionManager {

    /** Returns the adapter's address. */
    IaAddress address();

    /** Returns how many messages the CM has retransmitted. Retransmissions by TCP or the kernel are not counted. */
    default long retransmissions() {
        return 0;
    }

    /** Returns how many duplicate messages the CM has received. */
    default long duplicates() {
        return 0;
    }

    /**
     * Starts to listen on a qualifier, which must not be negative.
     *
     * @throws DatException {@code CONN_QUAL_IN_USE}, or {@code INVALID_PARAMETER} if this CM cannot use the qualifier
     */
    Listener listen(long qualifier, Consumer<CmRequest> requests);

    /**
     * Starts to connect. If this method throws, nothing has changed. Otherwise the owner is notified of the outcome
     * after this call has returned. The owner, not the CM, enforces the application's timeout.
     */
    CmConnection connect(CmEndpoint owner, IaAddress address, long qualifier, byte[] privateData);

    /** Reports that the device has lost a peer's adapter. The device notifies connected queue pairs directly. */
    default void peerLost(FabricAddress peer, String reason) {}

    /**
     * Takes the CM out of use. The caller has closed all listeners, answered all requests, and ended or abandoned all
     * connections.
     */
    void close();

    /**
     * Finishes {@link #close} with whatever has to wait, such as sending the last messages and joining threads. The
     * caller does not hold the control lock, and the scheduler still runs tasks.
     */
    default void free() {}

    /** A qualifier on which the CM listens. */
    interface Listener {
        /**
         * Returns a future that completes, on any thread, when the CM listens. It fails as {@link #listen} would, or at
         * the CM's deadline. The caller closes the listener even then.
         */
        default CompletableFuture<Void> bound() {
            return Futures.done();
        }

        /** Starts to free the qualifier. Requests that were delivered stay valid. */
        void close();

        /**
         * Returns a future that completes, on any thread, when others can have the qualifier after {@link #close}. It
         * never fails.
         */
        default CompletableFuture<Void> closed() {
            return Futures.done();
        }
    }
}
