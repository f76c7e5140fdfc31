package org.jdapl.tests.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The only source of randomness in a script. The same seed gives the same values on every JVM. */
final class SeededRandom {
    /** These lengths are around the limits at which devices change their method: inline data, packets and chunks. */
    private static final List<Integer> EDGES = List.of(0, 1, 8, 63, 64, 65, 1023, 1024, 1025, 4096, 4097);

    private final Random random;

    SeededRandom(long seed) {
        // The first values of neighbouring seeds are alike unless the seeds are spread.
        random = new Random(seed * 0x9e37_79b9_7f4a_7c15L);
    }

    int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    long word() {
        return random.nextLong();
    }

    <T> T among(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }

    /** Returns the length of a transfer, which is mostly short. */
    int length() {
        return oneIn(3) ? among(EDGES) : between(1, oneIn(16) ? 40_000 : oneIn(3) ? 3000 : 200);
    }
}
