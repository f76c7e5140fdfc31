package org.jdapl.benchmarks.duel;

import java.io.IOException;
import java.time.Duration;

/**
 * One side of a library's connection. Each library has loops of its own, because a shared loop would make its calls
 * polymorphic, which no application's are. Every message is copied from a buffer of the sender into one of the receiver.
 */
interface Link {
    /** The longest message of most tests. */
    int MAX_BYTES = 1 << 20;

    /** The longest message in a stream of a channel. */
    int HUGE_BYTES = 16 << 20;

    Duration TIMEOUT = Duration.ofSeconds(30);

    void roundTrips(int size, int count) throws IOException;

    void stream(int size, int count) throws IOException;

    default void run(Exchange exchange, int size, int count) throws IOException {
        switch (exchange) {
            case ROUND_TRIP, ANSWER -> roundTrips(size, count);
            case STREAM -> stream(size, count);
            default -> throw new IllegalArgumentException(getClass().getSimpleName() + " has no RDMA");
        }
    }

    /** Waits for the work that a turn has left to other threads, which would otherwise take a CPU from the next turn. */
    default void awaitIdle() {}
}
