package org.jdapl.internal.mcm;

/**
 * Exponential back-off for retransmissions, with an overall timeout.
 *
 * @param firstMillis the wait after the first transmission
 * @param timeoutMillis the sum of all waits
 */
record RetransmitPolicy(long firstMillis, long timeoutMillis) {
    /** The cap on a wait, so that a retransmission arrives while the peer still remembers its answer. */
    private static final long LONGEST_MILLIS = 10_000;

    /** More doublings would overflow, and this many already last for weeks. */
    private static final int MAX_DOUBLINGS = 31;

    /** Returns a policy whose timeout is the sum of the given number of waits, each twice as long as the last. */
    static RetransmitPolicy doubling(int firstMillis, int transmissions) {
        return new RetransmitPolicy(firstMillis, firstMillis * ((1L << Math.min(transmissions, MAX_DOUBLINGS)) - 1));
    }

    RetransmitPolicy endless() {
        return new RetransmitPolicy(firstMillis, Long.MAX_VALUE);
    }

    /** Returns the next wait, given the sum of the waits so far. */
    long nextMillis(long waitedMillis) {
        long doubled = Math.min(waitedMillis + firstMillis, Math.max(firstMillis, LONGEST_MILLIS));
        return Math.min(doubled, timeoutMillis - waitedMillis);
    }
}
