package org.jdapl.internal.common.cm;

/**
 * A connection or a connection attempt, as its owner sees it. The owner stops its queue pair before it calls either
 * method, and holds the control lock.
 */
public interface CmConnection {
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
