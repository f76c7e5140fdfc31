package org.jdapl.internal.common.cm;

import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.device.address.FabricAddress;

/** The connection manager of one adapter. */
public interface ConnectionManager {

    /** Returns the adapter's address. */
    IaAddress address();

    /** Returns how many messages it has sent again. What TCP or the kernel repeats is not seen here. */
    default long retransmissions() {
        return 0;
    }

    /** Returns how many messages it has got again. */
    default long duplicates() {
        return 0;
    }

    /**
     * Starts to listen on a qualifier, which is not negative.
     *
     * @throws DatException {@code CONN_QUAL_IN_USE}, or {@code INVALID_PARAMETER} if it has no such qualifier
     */
    Listener listen(long qualifier, Consumer<CmRequest> requests);

    /**
     * Starts to connect. It throws with nothing changed, or the owner hears the outcome after this call has returned. The
     * owner keeps the application's timeout.
     */
    CmConnection connect(CmEndpoint owner, IaAddress address, long qualifier, byte[] privateData);

    /** Hears that the device has found an adapter gone. Connected queue pairs hear of it by themselves. */
    default void peerLost(FabricAddress peer) {}

    /** Frees it. All listeners are closed, all requests answered and all connections ended or abandoned. */
    void close();

    /** The hold on one qualifier. */
    interface Listener {
        /** Frees the qualifier. Requests that were delivered stay valid. */
        void close();
    }
}
