package org.jdapl.tests.differential;

/** Ways of using the API that no event shows, and that the default seeds must reach. */
enum Feature {
    GATHER,
    SCATTER,
    NO_BYTES,
    BATCH,
    SUPPRESS,
    FENCE,
    SOLICITED,
    UNSIGNALLED,
    FULL_QUEUE,
    PART_OF_A_BATCH,
    THROUGH_A_WINDOW,
    REBIND,
    SHARED_RECEIVE,
    DATAGRAM_RECEIVED,
    DATAGRAM_TOO_LONG_FOR_ITS_RECEIVE,
    DATAGRAM_TOO_LONG_FOR_A_SHARED_RECEIVE,
    DATAGRAM_WITH_NO_RECEIVE,
    GRACEFUL_DISCONNECT,
    RESET
}
