package org.jdapl.internal.scif.memory;

import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.Libc;

/**
 * Makes long copies with the JVM's routine or with the C library's, whichever has been faster for copies of about that
 * length. Either can be a third slower than the other, depending on the CPU and on the cache that the length fits.
 */
final class CopyTuner {
    private static final long FIRST_CLASS_BYTES = 64 << 10;

    /** Two copies in this many are timed, one with each routine. */
    static final int PERIOD = 256;

    /** Each class has lengths twice as long as the one before, and the last has all the rest. */
    private static final int CLASSES = 8;

    /** The trials that one routine can be ahead, so that a single disturbed trial changes nothing. */
    private static final int MAX_LEAD = 3;

    private final int[] copies = new int[CLASSES];
    private final int[] libcLead = new int[CLASSES];
    private final double[] jvmNanosPerByte = new double[CLASSES];

    /** Copies between ranges that cannot fault. */
    void copy(long source, long target, long length) {
        int size = classOf(length);
        // The first copies are no trials, because they may fault pages in.
        int phase = (++copies[size] & (PERIOD - 1)) - PERIOD / 2;
        if (phase != 0 && phase != 1) {
            copy(prefersLibc(length), source, target, length);
            return;
        }
        long start = System.nanoTime();
        copy(phase == 1, source, target, length);
        record(phase == 1, length, System.nanoTime() - start);
    }

    boolean prefersLibc(long length) {
        return libcLead[classOf(length)] > 0;
    }

    /** Records a trial. That of the C library follows that of the JVM, and ends the pair. */
    void record(boolean libc, long length, long nanos) {
        int size = classOf(length);
        double cost = (double) nanos / (double) length;
        if (libc) {
            int lead = libcLead[size] + (cost < jvmNanosPerByte[size] ? 1 : -1);
            libcLead[size] = Math.max(-MAX_LEAD, Math.min(MAX_LEAD, lead));
        } else {
            jvmNanosPerByte[size] = cost;
        }
    }

    /** A length just below a power of two, such as a write without its last word, counts with that power. */
    private static int classOf(long length) {
        return Math.min(CLASSES - 1, Long.SIZE - Long.numberOfLeadingZeros((length - 1) / FIRST_CLASS_BYTES));
    }

    private static void copy(boolean libc, long source, long target, long length) {
        if (libc) {
            Libc.get().memmove(target, source, length);
        } else {
            RawMemory.copy(source, target, length);
        }
    }
}
