package org.jdapl.internal.common.buffer;

import com.kenai.jffi.MemoryIO;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.DeferredCleanup;
import org.jdapl.internal.common.os.NativeLibraries;

/** Unchecked access to native memory, in the machine's byte order. The caller keeps the memory mapped. */
public final class RawMemory {
    private static final MethodHandle GET_BYTE;
    private static final MethodHandle GET_INT;
    private static final MethodHandle GET_LONG;
    private static final MethodHandle PUT_BYTE;
    private static final MethodHandle PUT_INT;
    private static final MethodHandle PUT_LONG;
    private static final MethodHandle SWAP_INT;
    private static final MethodHandle SWAP_LONG;
    private static final MethodHandle COPY;
    private static final MethodHandle COPY_TO_ARRAY;
    private static final MethodHandle COPY_FROM_ARRAY;
    private static final long ARRAY_BASE;

    static {
        MemoryHandles handles = MemoryHandles.forThisRuntime();
        try {
            GET_BYTE = handles.getter(byte.class);
            GET_INT = handles.getter(int.class);
            GET_LONG = handles.getter(long.class);
            PUT_BYTE = handles.setter(byte.class);
            PUT_INT = handles.setter(int.class);
            PUT_LONG = handles.setter(long.class);
            SWAP_INT = handles.compareAndSet(int.class);
            SWAP_LONG = handles.compareAndSet(long.class);
            COPY = handles.copy();
            COPY_TO_ARRAY = handles.copyToArray();
            COPY_FROM_ARRAY = handles.copyFromArray();
            ARRAY_BASE = handles.arrayBase();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this runtime lacks a method for native memory", e);
        }
    }

    /** The JVM reaches no safepoint inside one copy, so a long copy is made in steps of this size. */
    private static final long STEP = 1 << 20;

    private static final boolean ARM = NativeLibraries.isArm();

    private RawMemory() {}

    public static byte getByte(long address) {
        try {
            return (byte) GET_BYTE.invokeExact(address);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void putByte(long address, byte value) {
        try {
            PUT_BYTE.invokeExact(address, value);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static int getInt(long address) {
        try {
            return (int) GET_INT.invokeExact(address);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void putInt(long address, int value) {
        try {
            PUT_INT.invokeExact(address, value);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static long getLong(long address) {
        try {
            return (long) GET_LONG.invokeExact(address);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void putLong(long address, long value) {
        try {
            PUT_LONG.invokeExact(address, value);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static byte getByteAcquire(long address) {
        byte value = getByte(address);
        VarHandle.acquireFence();
        return value;
    }

    public static void putByteRelease(long address, byte value) {
        VarHandle.releaseFence();
        putByte(address, value);
    }

    public static int getIntAcquire(long address) {
        int value = getInt(address);
        VarHandle.acquireFence();
        return value;
    }

    public static void putIntRelease(long address, int value) {
        VarHandle.releaseFence();
        putInt(address, value);
    }

    public static long getLongAcquire(long address) {
        long value = getLong(address);
        VarHandle.acquireFence();
        return value;
    }

    public static void putLongRelease(long address, long value) {
        VarHandle.releaseFence();
        putLong(address, value);
    }

    /** Like {@link #compareAndSetLong}, this is also a full fence. */
    public static boolean compareAndSetInt(long address, int expected, int value) {
        try {
            return fenced((boolean) SWAP_INT.invokeExact(address, expected, value));
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static boolean compareAndSetLong(long address, long expected, long value) {
        try {
            return fenced((boolean) SWAP_LONG.invokeExact(address, expected, value));
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Copies between ranges that may overlap. */
    public static void copy(long source, long target, long length) {
        // A few words, of which the later ones may overlap the earlier, cost less than the call into the JVM's copy.
        if (length == Long.BYTES) {
            putLong(target, getLong(source));
        } else if (length < Long.BYTES || length > 8 * Long.BYTES) {
            if (length <= STEP) {
                copyOnce(source, target, length);
            } else {
                copyInBulk(source, target, length);
            }
        } else if (length <= 2 * Long.BYTES) {
            copyTwoWords(source, target, length);
        } else if (length <= 4 * Long.BYTES) {
            copyFourWords(source, target, length);
        } else {
            copyEightWords(source, target, length);
        }
    }

    // Each of these three takes half of its words from the start and half from the end. All loads come before the
    // stores.

    private static void copyTwoWords(long source, long target, long length) {
        long word0 = getLong(source);
        long word1 = getLong(source + length - 8);
        putLong(target, word0);
        putLong(target + length - 8, word1);
    }

    private static void copyFourWords(long source, long target, long length) {
        long word0 = getLong(source);
        long word1 = getLong(source + 8);
        long word2 = getLong(source + length - 16);
        long word3 = getLong(source + length - 8);
        putLong(target, word0);
        putLong(target + 8, word1);
        putLong(target + length - 16, word2);
        putLong(target + length - 8, word3);
    }

    private static void copyEightWords(long source, long target, long length) {
        long word0 = getLong(source);
        long word1 = getLong(source + 8);
        long word2 = getLong(source + 16);
        long word3 = getLong(source + 24);
        long word4 = getLong(source + length - 32);
        long word5 = getLong(source + length - 24);
        long word6 = getLong(source + length - 16);
        long word7 = getLong(source + length - 8);
        putLong(target, word0);
        putLong(target + 8, word1);
        putLong(target + 16, word2);
        putLong(target + 24, word3);
        putLong(target + length - 32, word4);
        putLong(target + length - 24, word5);
        putLong(target + length - 16, word6);
        putLong(target + length - 8, word7);
    }

    /** Like {@link #copy}, but always with the JVM's routine, which abandons a step at its first fault. */
    public static void copyInBulk(long source, long target, long length) {
        boolean backward = target > source && target < source + length;
        for (long done = 0; done < length; done += STEP) {
            long step = Math.min(STEP, length - done);
            long at = backward ? length - done - step : done;
            copyOnce(source + at, target + at, step);
        }
    }

    public static void copy(long source, byte[] target, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, target.length);
        try {
            COPY_TO_ARRAY.invokeExact(source, (Object) target, ARRAY_BASE + offset, (long) length);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void copy(byte[] source, int offset, long target, int length) {
        Objects.checkFromIndexSize(offset, length, source.length);
        try {
            COPY_FROM_ARRAY.invokeExact((Object) source, ARRAY_BASE + offset, target, (long) length);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static void fill(long address, long length, byte value) {
        if (length == 0) {
            return;
        }
        // Before Java 22 a fault in the JVM's fill is fatal and one in its copy is not,
        // so the bytes are spread by copies.
        putByte(address, value);
        for (long done = 1; done < length; ) {
            long step = Math.min(Math.min(done, 16 << 10), length - done);
            copyOnce(address, address + done, step);
            done += step;
        }
    }

    /** Returns the address of a direct buffer's first byte, whatever its position. */
    public static long addressOf(ByteBuffer direct) {
        return MemoryIO.getInstance().getDirectBufferAddress(direct);
    }

    /** Returns a direct buffer of no bytes, which does not count against the JVM's limit on direct memory. */
    public static ByteBuffer emptyBuffer() {
        // JNI takes no null address, and this one is never touched.
        return wrap(1, 0);
    }

    /**
     * Allocates a small zeroed buffer for the library's own use, which is freed once it is unreachable. It does not
     * count against the JVM's limit on direct memory, at which {@code ByteBuffer.allocateDirect} sleeps and then throws
     * an error.
     *
     * @throws DatException {@code INSUFFICIENT_RESOURCES} if the C library has no memory
     */
    public static ByteBuffer allocateDirect(int length) {
        long address = MemoryIO.getInstance().allocateMemory(Math.max(length, 1), true);
        if (address == 0) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES, "cannot allocate " + length + " bytes: malloc has failed");
        }
        ByteBuffer buffer = wrap(address, length);
        DeferredCleanup.whenUnreachable(buffer, () -> MemoryIO.getInstance().freeMemory(address));
        return buffer;
    }

    /** Returns a buffer over native memory. The buffer does not keep the memory mapped. */
    static ByteBuffer wrap(long address, int length) {
        return MemoryIO.getInstance().newDirectByteBuffer(address, length);
    }

    /** On aarch64 a plain load may pass the store of a compare-and-set, and our acquiring loads are plain ones. */
    private static boolean fenced(boolean swapped) {
        if (ARM) {
            VarHandle.fullFence();
        }
        return swapped;
    }

    private static void copyOnce(long source, long target, long length) {
        try {
            COPY.invokeExact(source, target, length);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
    }
}
