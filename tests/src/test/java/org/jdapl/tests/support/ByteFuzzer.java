package org.jdapl.tests.support;

import java.util.Arrays;
import java.util.Random;

/** Seeded damage to a message. */
public final class ByteFuzzer {
    private ByteFuzzer() {}

    /** Returns a copy that is cut short, made longer, or changed in a few bytes or in all. */
    public static byte[] mutate(byte[] message, Random random) {
        int kind = random.nextInt(10);
        byte[] damaged = Arrays.copyOf(
                message,
                kind == 0
                        ? random.nextInt(message.length)
                        : kind == 1 ? message.length + random.nextInt(2000) : message.length);
        for (int i = kind == 1 ? message.length : 0; (kind == 1 || kind == 2) && i < damaged.length; i++) {
            damaged[i] = (byte) random.nextInt();
        }
        for (int changes = kind > 2 ? 1 + random.nextInt(3) : 0; changes > 0; changes--) {
            damaged[random.nextInt(damaged.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(3) - 1);
        }
        return damaged;
    }
}
