package org.jdapl.internal.common.buffer;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.invoke.VarHandle.AccessMode;
import java.lang.reflect.Field;
import java.util.Locale;

/**
 * The primitives behind {@link RawMemory}. No one JDK interface offers them without a warning on every Java version, so
 * they are found by reflection. They are held as constants, which the JIT compiler turns into plain loads and stores.
 */
abstract class MemoryHandles {
    static MemoryHandles forThisRuntime() {
        try {
            return Runtime.version().feature() >= 22 ? new Foreign() : new Unsafe();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("no access to native memory; run with --enable-native-access=ALL-UNNAMED", e);
        }
    }

    /** Returns {@code (long address) -> value}. */
    abstract MethodHandle getter(Class<?> type) throws ReflectiveOperationException;

    /** Returns {@code (long address, value) -> void}. */
    abstract MethodHandle setter(Class<?> type) throws ReflectiveOperationException;

    /** Returns {@code (long address, expected, value) -> boolean}. */
    abstract MethodHandle compareAndSet(Class<?> type) throws ReflectiveOperationException;

    /** Returns {@code (long source, long target, long length) -> void}. */
    abstract MethodHandle copy() throws ReflectiveOperationException;

    /** Returns {@code (long source, Object array, long index, long length) -> void}. */
    abstract MethodHandle copyToArray() throws ReflectiveOperationException;

    /** Returns {@code (Object array, long index, long target, long length) -> void}. */
    abstract MethodHandle copyFromArray() throws ReflectiveOperationException;

    /** Returns the index that the copies take for the first element of a byte array. */
    abstract long arrayBase() throws ReflectiveOperationException;

    private static MethodHandle method(Class<?> owner, String name, Class<?>... parameters)
            throws ReflectiveOperationException {
        return MethodHandles.publicLookup().unreflect(owner.getMethod(name, parameters));
    }

    /** Up to Java 21, {@code sun.misc.Unsafe} prints no warning and is the fastest way. */
    private static final class Unsafe extends MemoryHandles {
        private final Class<?> type = Class.forName("sun.misc.Unsafe");
        private final Object instance;

        Unsafe() throws ReflectiveOperationException {
            Field field = type.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            instance = field.get(null);
        }

        @Override
        MethodHandle getter(Class<?> value) throws ReflectiveOperationException {
            return bound("get" + title(value), long.class);
        }

        @Override
        MethodHandle setter(Class<?> value) throws ReflectiveOperationException {
            return bound("put" + title(value), long.class, value);
        }

        @Override
        MethodHandle compareAndSet(Class<?> value) throws ReflectiveOperationException {
            return withoutBase(bound("compareAndSwap" + title(value), Object.class, long.class, value, value), 0);
        }

        @Override
        MethodHandle copy() throws ReflectiveOperationException {
            return bound("copyMemory", long.class, long.class, long.class);
        }

        @Override
        MethodHandle copyToArray() throws ReflectiveOperationException {
            return withoutBase(generalCopy(), 0);
        }

        @Override
        MethodHandle copyFromArray() throws ReflectiveOperationException {
            return withoutBase(generalCopy(), 2);
        }

        @Override
        long arrayBase() throws ReflectiveOperationException {
            return type.getField("ARRAY_BYTE_BASE_OFFSET").getInt(null);
        }

        private MethodHandle generalCopy() throws ReflectiveOperationException {
            return bound("copyMemory", Object.class, long.class, Object.class, long.class, long.class);
        }

        private MethodHandle bound(String name, Class<?>... parameters) throws ReflectiveOperationException {
            return method(type, name, parameters).bindTo(instance);
        }

        private static MethodHandle withoutBase(MethodHandle handle, int position) {
            return MethodHandles.insertArguments(handle, position, new Object[] {null});
        }

        private static String title(Class<?> primitive) {
            return Character.toUpperCase(primitive.getName().charAt(0))
                    + primitive.getName().substring(1);
        }
    }

    /** From Java 22, {@code java.lang.foreign} gives access through one segment that spans the address space. */
    private static final class Foreign extends MemoryHandles {
        private final Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
        private final Class<?> layout = Class.forName("java.lang.foreign.ValueLayout");
        private final Object bytes = layout.getField("JAVA_BYTE").get(null);
        private final Object everything;

        Foreign() throws ReflectiveOperationException {
            everything = segment.getMethod("reinterpret", long.class)
                    .invoke(segment.getField("NULL").get(null), Long.MAX_VALUE);
        }

        @Override
        MethodHandle getter(Class<?> value) throws ReflectiveOperationException {
            return access(value, value != byte.class, AccessMode.GET);
        }

        @Override
        MethodHandle setter(Class<?> value) throws ReflectiveOperationException {
            return access(value, value != byte.class, AccessMode.SET);
        }

        @Override
        MethodHandle compareAndSet(Class<?> value) throws ReflectiveOperationException {
            return access(value, false, AccessMode.COMPARE_AND_SET);
        }

        @Override
        MethodHandle copy() throws ReflectiveOperationException {
            MethodHandle copy = method(segment, "copy", segment, long.class, segment, long.class, long.class);
            return MethodHandles.insertArguments(MethodHandles.insertArguments(copy, 2, everything), 0, everything);
        }

        @Override
        MethodHandle copyToArray() throws ReflectiveOperationException {
            MethodHandle copy =
                    method(segment, "copy", segment, layout, long.class, Object.class, int.class, int.class);
            return MethodHandles.explicitCastArguments(
                    MethodHandles.insertArguments(copy, 0, everything, bytes),
                    MethodType.methodType(void.class, long.class, Object.class, long.class, long.class));
        }

        @Override
        MethodHandle copyFromArray() throws ReflectiveOperationException {
            MethodHandle copy =
                    method(segment, "copy", Object.class, int.class, segment, layout, long.class, int.class);
            return MethodHandles.explicitCastArguments(
                    MethodHandles.insertArguments(copy, 2, everything, bytes),
                    MethodType.methodType(void.class, Object.class, long.class, long.class, long.class));
        }

        @Override
        long arrayBase() {
            return 0;
        }

        private MethodHandle access(Class<?> value, boolean unaligned, AccessMode mode)
                throws ReflectiveOperationException {
            String name = "JAVA_" + value.getName().toUpperCase(Locale.ROOT) + (unaligned ? "_UNALIGNED" : "");
            VarHandle handle = (VarHandle)
                    layout.getMethod("varHandle").invoke(layout.getField(name).get(null));
            return handle.toMethodHandle(mode).bindTo(everything);
        }
    }
}
