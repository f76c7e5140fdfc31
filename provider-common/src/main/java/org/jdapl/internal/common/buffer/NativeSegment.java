package org.jdapl.internal.common.buffer;

import static org.jdapl.internal.common.buffer.ArenaHandles.call;

import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jspecify.annotations.Nullable;

/** A {@code MemorySegment} outside the heap. Its methods are found by reflection, because Java 17 lacks them. */
public final class NativeSegment {
    private static final int FIRST_WITH_SEGMENTS = 22;
    private static final String TYPE = "java.lang.foreign.MemorySegment";
    private static final @Nullable Methods METHODS = Methods.find();

    private final Object segment;

    private NativeSegment(Object segment) {
        this.segment = segment;
    }

    /** Checks an object that the application has passed as a segment. */
    public static NativeSegment of(Object segment) {
        Objects.requireNonNull(segment, "segment");
        if (!methods().type.isInstance(segment)) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "expected a " + TYPE + ", but got a " + segment.getClass().getName());
        }
        if (!(Boolean) call(methods().isNative, segment)) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "a heap segment cannot be registered, since the garbage"
                            + " collector moves it; use ProtectionZone.allocate or an Arena");
        }
        return new NativeSegment(segment);
    }

    /** Returns a segment over a direct buffer from its position to its limit, with the buffer's lifetime. */
    public static NativeSegment over(ByteBuffer direct) {
        return new NativeSegment(call(methods().ofBuffer, null, direct));
    }

    /** Returns a segment that starts with a direct buffer and keeps it reachable, but may be far longer. */
    public static NativeSegment startingWith(ByteBuffer direct, long length) {
        Object longer = call(methods().reinterpret, over(direct).segment, length);
        // On some versions of Java, reinterpret makes a segment writable.
        return new NativeSegment(direct.isReadOnly() ? call(methods().asReadOnly, longer) : longer);
    }

    public long address() {
        return (Long) call(methods().address, segment);
    }

    public long length() {
        return (Long) call(methods().byteSize, segment);
    }

    public boolean isReadOnly() {
        return (Boolean) call(methods().isReadOnly, segment);
    }

    /** Returns a buffer over a part that lies inside this segment, with the segment's lifetime. */
    public ByteBuffer view(long offset, int length) {
        try {
            return (ByteBuffer) call(methods().asByteBuffer, call(methods().asSlice, segment, offset, (long) length));
        } catch (IllegalStateException e) {
            // The JDK's limit is a few bytes below 2 GiB.
            throw new DatException(
                    ReturnType.INVALID_PARAMETER, "cannot view " + length + " bytes: " + e.getMessage(), e);
        }
    }

    /** Returns the JDK's object. */
    public <S> S as(Class<S> type) {
        if (!type.isInstance(segment)) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER, "expected the class " + TYPE + ", but got " + type.getName());
        }
        return type.cast(segment);
    }

    private static Methods methods() {
        if (METHODS == null) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "a MemorySegment needs Java " + FIRST_WITH_SEGMENTS + " or later, and this is Java "
                            + Runtime.version().feature() + "; use a direct buffer");
        }
        return METHODS;
    }

    private static final class Methods {
        final Class<?> type = Class.forName(TYPE);
        final Method ofBuffer = type.getMethod("ofBuffer", Buffer.class);
        final Method address = type.getMethod("address");
        final Method byteSize = type.getMethod("byteSize");
        final Method isNative = type.getMethod("isNative");
        final Method isReadOnly = type.getMethod("isReadOnly");
        final Method asReadOnly = type.getMethod("asReadOnly");
        final Method asSlice = type.getMethod("asSlice", long.class, long.class);
        final Method asByteBuffer = type.getMethod("asByteBuffer");
        final Method reinterpret = type.getMethod("reinterpret", long.class);

        Methods() throws ReflectiveOperationException {}

        static @Nullable Methods find() {
            try {
                return Runtime.version().feature() >= FIRST_WITH_SEGMENTS ? new Methods() : null;
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("this runtime lacks a method for segments", e);
            }
        }
    }
}
