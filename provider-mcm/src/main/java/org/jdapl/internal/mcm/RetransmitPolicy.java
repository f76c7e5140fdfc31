package org.jdapl.internal.mcm;

/**
 * When to send a message again, and when to stop waiting for its answer.
 *
 * @param firstMillis the wait after the first transmission
 * @param patienceMillis the whole wait
 */
record RetransmitPolicy(long firstMillis, long patienceMillis) {
    /** Waits stop growing here, so that a peer is asked again while it still remembers its answer. */
    private static final long LONGEST_MILLIS = 10_000;

    /** More than this would overflow, and this many already last for weeks. */
    private static final int MAX_DOUBLINGS = 31;

    /** Returns one that lasts as long as the given number of waits, each twice the one before. */
    static RetransmitPolicy doubling(int firstMillis, int transmissions) {
        return new RetransmitPolicy(firstMillis, firstMillis * ((1L << Math.min(transmissions, MAX_DOUBLINGS)) - 1));
    }

    RetransmitPolicy endless() {
        return new RetransmitPolicy(firstMillis, Long.MAX_VALUE);
    }

    /** Returns the next wait, given the sum of those so far. */
    long nextMillis(long waitedMillis) {
        long doubled = Math.min(waitedMillis + firstMillis, Math.max(firstMillis, LONGEST_MILLIS));
        return Math.min(doubled, patienceMillis - waitedMillis);
    }
}
