package org.jdapl.tests.support;

import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/** Makes the buffers of tests, and treats direct ones as Netty and Agrona do. */
public final class Buffers {
    private Buffers() {}

    /** Returns random bytes on the heap, which are the same for the same seed. */
    public static ByteBuffer bytes(int length, long seed) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }

    /** Returns a direct copy. */
    public static ByteBuffer direct(ByteBuffer bytes) {
        return ByteBuffer.allocateDirect(bytes.remaining())
                .put(bytes.duplicate())
                .flip();
    }

    /** Frees a direct buffer by force. */
    public static void free(ByteBuffer direct) {
        callUnsafe("invokeCleaner", new Class<?>[] {ByteBuffer.class}, direct);
    }

    public static long addressOf(ByteBuffer direct) {
        try {
            Object offset = callUnsafe(
                    "objectFieldOffset", new Class<?>[] {Field.class}, Buffer.class.getDeclaredField("address"));
            return (Long) callUnsafe("getLong", new Class<?>[] {Object.class, long.class}, direct, offset);
        } catch (NoSuchFieldException e) {
            throw new LinkageError("this runtime's buffers have no address", e);
        }
    }

    private static Object callUnsafe(String method, Class<?>[] types, Object... arguments) {
        try {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            Field instance = unsafe.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            return unsafe.getMethod(method, types).invoke(instance.get(null), arguments);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this runtime lacks " + method, e);
        }
    }
}
