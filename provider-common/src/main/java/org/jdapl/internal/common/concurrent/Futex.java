package org.jdapl.internal.common.concurrent;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.NativeLibraries;

/**
 * Sleeps on a 32-bit word, which may be shared with other processes, and wakes such sleepers. Neither call allocates.
 */
public final class Futex {
    private static final int TIMESPEC_BYTES = 16;
    private static final long SYS_FUTEX = NativeLibraries.isArm() ? 98 : 202;
    private static final long FUTEX_WAIT = 0;
    private static final long FUTEX_WAKE = 1;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private final ByteBuffer timespec = RawMemory.allocateDirect(TIMESPEC_BYTES).order(ByteOrder.nativeOrder());
    private final long timespecAddress = RawMemory.addressOf(timespec);

    /**
     * Sleeps while the word holds a value, for at most the given time. It may return early. Only one thread at a time
     * may use an instance.
     */
    public void await(long word, int value, long nanos) {
        Backoff.assertMaySleep();
        timespec.putLong(0, nanos / NANOS_PER_SECOND).putLong(Long.BYTES, nanos % NANOS_PER_SECOND);
        try {
            Libc.get().syscall(SYS_FUTEX, word, FUTEX_WAIT, value, timespecAddress);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    public static void wake(long word) {
        Libc.get().syscall(SYS_FUTEX, word, FUTEX_WAKE, Integer.MAX_VALUE, 0);
    }
}
