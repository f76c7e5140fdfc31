package org.jdapl.benchmarks.duel;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.agrona.concurrent.UnsafeBuffer;
import org.jdapl.benchmarks.programs.Distance;

/** One word in a cache line of its own each way, which is the least that a round trip can cost. */
final class BareRing {
    private static final int WORD_BYTES = 1024;
    private static final int ROUND_TRIPS = 300;

    private final UnsafeBuffer words;
    private final boolean leader;
    private long passed;

    BareRing(Path file, boolean leader) throws IOException {
        this.leader = leader;
        try (FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            words = new UnsafeBuffer(channel.map(FileChannel.MapMode.READ_WRITE, 0, 2 * WORD_BYTES));
        }
    }

    /** Waits for the other side, and then finds how far away its CPU is. */
    Distance measure() {
        roundTrips(10);
        long start = System.nanoTime();
        roundTrips(ROUND_TRIPS);
        return Distance.of((double) (System.nanoTime() - start) / (2 * ROUND_TRIPS));
    }

    private void roundTrips(int count) {
        for (long end = passed + count; passed < end; ) {
            passed++;
            if (leader) {
                words.putLongRelease(0, passed);
            }
            while (words.getLongVolatile(leader ? WORD_BYTES : 0) < passed) {
                // A pause here would be a part of the time.
            }
            if (!leader) {
                words.putLongRelease(WORD_BYTES, passed);
            }
        }
    }
}
