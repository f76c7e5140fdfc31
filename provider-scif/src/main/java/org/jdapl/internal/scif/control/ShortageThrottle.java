package org.jdapl.internal.scif.control;

import java.util.concurrent.TimeUnit;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/**
 * Keeps attempts that fail for a shortage to a tenth of the time. Refusing a mapping means counting the process's
 * mappings, which takes tens of milliseconds. The device monitor guards this object, and is held that long.
 */
final class ShortageThrottle {
    private static final int PAUSE_FACTOR = 9;
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private @Nullable DatException shortage;
    private long pauseEnd;

    /** Runs a step, or throws the shortage that the last one has just met. */
    void attempt(Runnable step) {
        long start = System.nanoTime();
        if (shortage != null && start - pauseEnd < 0) {
            throw shortage;
        }
        shortage = null;
        try {
            step.run();
        } catch (DatException e) {
            if (e.type() == ReturnType.INSUFFICIENT_RESOURCES) {
                long now = System.nanoTime();
                shortage = e;
                pauseEnd = now + Math.min(PAUSE_FACTOR * (now - start), LONGEST_PAUSE_NANOS);
            }
            throw e;
        }
    }
}
