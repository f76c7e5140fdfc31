package org.jdapl.internal.common.cm;

/** A connection or an attempt, as its owner sees it. The owner has stopped its queue pair before it calls. */
public interface CmConnection {
    /**
     * Ends an established connection. {@link CmEndpoint#ended} follows, after this call has returned, once the peer
     * has stopped its queue pair or a short wait for that has run out.
     */
    void disconnect();

    /** Ends it in any state, and tells the peer if it can. The owner hears no more. Never called after {@code ended}. */
    void abandon();
}
