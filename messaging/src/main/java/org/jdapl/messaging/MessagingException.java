package org.jdapl.messaging;

import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/** Why a send, a receive or a ping failed, or why a peer was lost. A send that failed may still have arrived. */
public final class MessagingException extends DatException {
    private static final long serialVersionUID = 1;

    /** What happened. */
    public enum Reason {
        /** The peer table has no such name. */
        UNKNOWN_PEER(ReturnType.INVALID_ADDRESS),
        /** The peer has not answered for {@link MessengerOptions#peerTimeout}, its process has ended, or there is no path to it. */
        PEER_UNREACHABLE(ReturnType.INVALID_ADDRESS),
        /** The peer has closed, or removed this messenger from its table. */
        PEER_LEFT(ReturnType.ABORT),
        /** The peer has rejected this messenger, because both have the same name or the peer's table is full. */
        REFUSED(ReturnType.ABORT),
        /** A new messenger has taken the peer's name or contact. */
        PEER_RESTARTED(ReturnType.ABORT),
        /** This side has removed the peer, or changed its contact or name. */
        PEER_REMOVED(ReturnType.ABORT),
        /** The peer broke the protocol, or this side could not read a buffer that it was sending. */
        BROKEN(ReturnType.INTERNAL_ERROR),
        /** A ping got no answer before its timeout. */
        TIMED_OUT(ReturnType.TIMEOUT_EXPIRED),
        /** The message is longer than the peer's limit, or a heap had no room for it. */
        TOO_LARGE(ReturnType.LENGTH_ERROR),
        /** The peer already has {@link MessengerOptions#maxPendingSends} sends pending. */
        TOO_MANY_SENDS(ReturnType.INSUFFICIENT_RESOURCES),
        /** This messenger is closed, or its adapter is closed or has failed. */
        CLOSED(ReturnType.INVALID_HANDLE),
        /**
         * This side was short of a thread, memory or the like when it tried to reach the peer. The next send tries
         * again.
         */
        NO_RESOURCES(ReturnType.INSUFFICIENT_RESOURCES),
        /**
         * The peer has not restarted, but has ended the session: this messenger was silent for too long, as in a pause, or
         * another messenger has taken its name.
         */
        PEER_GAVE_UP(ReturnType.ABORT),
        /**
         * A message has waited for {@link MessengerOptions#peerTimeout}, because its receiver has neither a receive nor
         * room for it. No future fails for this reason: it is the cause of {@link PeerListener#onHeldBack}.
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
