package org.jdapl.frameworks.netty.suite;

import org.jdapl.frameworks.netty.Counters;

/** What a test class sends, and so which way its bytes must go. */
enum Traffic {
    /** So much, or so slowly, that some of it comes after a racing move. */
    LONG,
    /** So little that it can all win the race. */
    SHORT,
    /** As {@link #SHORT}, but one end writes while there is no other end to move with, so those bytes go over TCP. */
    UNPAIRED_WRITE,
    /** No data. */
    NONE,
    /** Its peer is a {@code java.net.Socket}, which never asks the provider. */
    PLAIN_PEER;

    /** Returns whether a class of this kind may leave these counts. */
    boolean allows(Counters counted, Mode mode) {
        if (this == PLAIN_PEER) {
            return counted.moved() == 0 && counted.movedBytes() == 0 && counted.notMoved() > 0;
        }
        return switch (mode) {
            case FORCED ->
                (this == UNPAIRED_WRITE || counted.tcpBytes() == 0) && (this == NONE || counted.movedBytes() > 0);
            case RACING -> this != LONG || counted.movedBytes() > 0;
        };
    }
}
