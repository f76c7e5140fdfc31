package org.jdapl.internal.common.cm;

import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.device.address.FabricAddress;

/** The connection manager (CM) of one adapter. Callers hold the control lock, and so does the CM when it calls back. */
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
    default void peerLost(FabricAddress peer) {}

    /**
     * Frees the CM. The caller has closed all listeners, answered all requests, and ended or abandoned all connections.
     */
    void close();

    /** A qualifier on which the CM listens. */
    interface Listener {
        /** Frees the qualifier. Requests that were delivered stay valid. */
        void close();
    }
}
