package org.jdapl.internal.nio.move;

/** Why an end of a connection is where it is. The names are released, and {@code docs/how-to/run-a-netty-program.md} explains them. */
enum Reason {
    MOVED,
    SHORT,
    NO_OFFER,
    PENDING,
    UNTRUSTED,
    NO_ADAPTER,
    QUALIFIER_IN_USE,
    NO_LISTENER,
    REFUSED,
    FAILED,
    URGENT_DATA
}
