package org.jdapl.internal.common.device;

/**
 * What a queue pair is made of.
 *
 * @param datagramKey the Q_Key that a datagram queue pair sends and accepts
 */
public record QueuePairSpec(
        Type type, WorkQueue requests, WorkQueue receives, int datagramKey, QueuePair.Listener listener) {
    /** The service that a queue pair gives. */
    public enum Type {
        /** RC: one peer, in order, no loss. */
        RELIABLE,
        /**
         * UD: sends of at most the MTU, which are dropped if the target has no receive. Each lands after {@link
         * QueuePair#DATAGRAM_HEADER_BYTES}, which count in its length.
         */
        DATAGRAM
    }
}
