package org.jdapl.internal.common.cm;

import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.common.os.Futures;

/**
 * A connection or a connection attempt, as its owner sees it. The owner begins to stop its queue pair before it ends
 * the connection, and holds the control lock.
 */
public interface CmConnection {
    /**
     * Returns a future that completes when the CM has taken on the connect or accept that returned this object, or when
     * the connection has ended. Only a CM in another process answers late. If the future fails, the effect is as if
     * that call had thrown, and the owner gets no calls. It fails only on the control thread.
     */
    default CompletableFuture<Void> started() {
        return Futures.done();
    }

    /**
     * Says what the attempt is waiting for, as a clause for the reason of a timeout. It is empty if nothing is known.
     */
    default String waitingFor() {
        return "";
    }

    /**
     * Ends an established connection. {@link CmEndpoint#ended} is called after this call has returned, once the peer
     * has stopped its queue pair or a short timeout has passed.
     */
    void disconnect();

    /**
     * Ends the connection in any state, and tells the peer if possible. The owner gets no further calls. The owner
     * never calls this method after {@link CmEndpoint#ended}.
     */
    void abandon();
}
