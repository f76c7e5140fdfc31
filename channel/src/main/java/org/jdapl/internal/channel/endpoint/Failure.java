package org.jdapl.internal.channel.endpoint;

/** Why a connection has ended, or a call on it has failed. The public API turns it into an exception. */
public record Failure(Kind kind, String reason) {
    public static final Failure CLOSED = new Failure(Kind.CLOSED_HERE, "the channel was closed");

    /** The kinds differ in what an application does about them. */
    public enum Kind {
        CLOSED_HERE,
        PEER_CLOSED,
        PEER_LOST,
        /** One attempt or request has failed, and nothing else. */
        REFUSED,
        /** A {@code LabelledListener} has understood the request, and does not want it. */
        DECLINED
    }

    public static Failure refused(String reason) {
        return new Failure(Kind.REFUSED, reason);
    }
}
