package org.jdapl.internal.common.device;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.os.Futures;

/**
 * Records which adapter of this host listens on which port, so that a host name and a qualifier are enough to connect.
 */
public interface QualifierDirectory {
    /**
     * Claims a port for the whole host, until the claim is released or the process ends.
     *
     * @param address the answer to a look-up of that port
     * @throws DatException {@code CONN_QUAL_IN_USE}
     */
    Claim claim(int port, IaAddress address);

    /**
     * Looks up the adapter that listens on a port, without waiting. The answer is empty if no adapter listens, and a
     * stopped process answers late. The future fails if the port has a holder that cannot be asked. Cancelling it frees
     * the look-up.
     */
    CompletableFuture<Optional<IaAddress>> lookUp(int port);

    /** Says where look-ups search, as a phrase for messages such as "in the directory /run/job (JDAPL_SCIF_DIR)". */
    default String describe() {
        return "on this host";
    }

    /** An adapter's ownership of one port. */
    interface Claim {
        /**
         * Returns a future that completes, on any thread, when the port is claimed. It fails as {@link #claim} would,
         * or at the device's deadline.
         */
        default CompletableFuture<Void> bound() {
            return Futures.done();
        }

        /** Gives up the port, whether or not it has been bound yet. This does not wait. */
        void release();
    }
}
