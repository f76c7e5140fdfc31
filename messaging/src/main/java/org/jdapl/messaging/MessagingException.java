package org.jdapl.messaging;

import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/**
 * Says why a send, a receive or a ping failed, or why a peer was lost. The message of a send that failed may still have
 * arrived.
 */
public final class MessagingException extends DatException {
    private static final long serialVersionUID = 1;

    /** What happened. */
    public enum Reason {
        /** The peer table has no peer of that name. Add the peer with {@link Messenger#setPeer}. */
        UNKNOWN_PEER(ReturnType.INVALID_ADDRESS),
        /**
         * The peer has not answered for {@link MessengerOptions#peerTimeout}, its process has ended, or there is no
         * network path to it.
         */
        PEER_UNREACHABLE(ReturnType.INVALID_ADDRESS),
        /** The peer has closed, or has removed this messenger from its peer table. */
        PEER_LEFT(ReturnType.ABORT),
        /** The peer has rejected this messenger, because both have the same name or the peer's table is full. */
        REFUSED(ReturnType.ABORT),
        /** The peer has restarted: a new messenger has taken the peer's name or contact. */
        PEER_RESTARTED(ReturnType.ABORT),
        /** This side has removed the peer, or changed its contact or name. */
        PEER_REMOVED(ReturnType.ABORT),
        /** The peer broke the protocol, or this side could not read a buffer that it was sending. */
        BROKEN(ReturnType.INTERNAL_ERROR),
        /** A ping got no answer before its timeout. */
        TIMED_OUT(ReturnType.TIMEOUT_EXPIRED),
        /**
         * The message is longer than the peer's {@link MessengerOptions#maxMessageSize}, or the Java heap of the sender
         * or the receiver had no room for it.
         */
        TOO_LARGE(ReturnType.LENGTH_ERROR),
        /** This messenger already has {@link MessengerOptions#maxPendingSends} pending sends to the peer. */
        TOO_MANY_SENDS(ReturnType.INSUFFICIENT_RESOURCES),
        /** This messenger is closed, or its adapter is closed or has failed. */
        CLOSED(ReturnType.INVALID_HANDLE),
        /**
         * This side lacked a resource, such as a thread or memory, when it tried to reach the peer. The next send tries
         * again.
         */
        NO_RESOURCES(ReturnType.INSUFFICIENT_RESOURCES),
        /**
         * The peer has not restarted, but considers this messenger lost. Either this messenger was silent for too long,
         * for example while its process was paused, or another messenger has taken this messenger's name.
         */
        PEER_GAVE_UP(ReturnType.ABORT),
        /**
         * A peer's message has waited for {@link MessengerOptions#peerTimeout}, because it matches no receive and does
         * not fit in {@link MessengerOptions#maxUnexpectedBytes}. No future fails for this reason. It is only passed to
         * {@link PeerListener#onHeldBack}.
         */
        HELD_BACK(ReturnType.INSUFFICIENT_RESOURCES);

        private final ReturnType type;

        Reason(ReturnType type) {
            this.type = type;
        }
    }

    private final Reason reason;

    MessagingException(Reason reason, String message) {
        this(reason, message, null);
    }

    MessagingException(Reason reason, String message, @Nullable Throwable cause) {
        super(reason.type, message, cause);
        this.reason = reason;
    }

    /** Returns what happened. */
    public Reason reason() {
        return reason;
    }
}
