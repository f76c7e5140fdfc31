package org.jdapl.internal.jvm;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Recognizes the buffers of a confined {@code Arena}, which Java 17 can name only by reflection. */
public final class ConfinedBuffers {
    private static final int FIRST_WITH_ARENAS = 21;

    /** {@code (buffer, thread) -> MemorySegment.ofBuffer(buffer).isAccessibleBy(thread)}, if there are arenas. */
    private static final @Nullable MethodHandle IS_ACCESSIBLE =
            Runtime.version().feature() < FIRST_WITH_ARENAS ? null : find();

    private ConfinedBuffers() {}

    public static boolean isAccessibleBy(ByteBuffer buffer, Thread thread) {
        try {
            return IS_ACCESSIBLE == null
                    || !buffer.isDirect()
                    || (boolean) IS_ACCESSIBLE.invokeExact((Buffer) buffer, thread);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new LinkageError("MemorySegment has thrown a checked exception", e);
        }
    }

    private static MethodHandle find() {
        try {
            Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            return MethodHandles.filterArguments(
                    lookup.findVirtual(segment, "isAccessibleBy", MethodType.methodType(boolean.class, Thread.class)),
                    0,
                    lookup.findStatic(segment, "ofBuffer", MethodType.methodType(segment, Buffer.class)));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this runtime lacks a method for arenas", e);
        }
    }
}
