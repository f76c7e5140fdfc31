package org.jdapl.tests.faults;

import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;

/** An {@code Arena}, or on Java 17 the incubator's {@code ResourceScope}, for code that is compiled for Java 17. */
final class TestArena implements AutoCloseable {
    static final boolean INCUBATING = Runtime.version().feature() < 21;

    /** What a JVM needs to have arenas. */
    static final List<String> JVM_FLAGS = INCUBATING ? List.of("--add-modules=jdk.incubator.foreign") : List.of();

    private static final String ARENA = INCUBATING ? "jdk.incubator.foreign.ResourceScope" : "java.lang.foreign.Arena";
    private static final String SEGMENT = (INCUBATING ? "jdk.incubator" : "java.lang") + ".foreign.MemorySegment";

    enum Kind {
        CONFINED("newConfinedScope", "ofConfined"),
        SHARED("newSharedScope", "ofShared"),
        AUTOMATIC("newImplicitScope", "ofAuto"),
        GLOBAL("globalScope", "global");

        private final String factory;

        Kind(String incubating, String released) {
            factory = INCUBATING ? incubating : released;
        }
    }

    private final Object arena;

    TestArena(Kind kind) {
        arena = call(ARENA, kind.factory, null, List.of());
    }

    ByteBuffer allocate(long length) {
        return asByteBuffer(allocateSegment(length));
    }

    Object allocateSegment(long length) {
        return INCUBATING
                ? call(SEGMENT, "allocateNative", null, List.of(long.class, type(ARENA)), length, arena)
                : call(ARENA, "allocate", arena, List.of(long.class), length);
    }

    /** Maps a whole file as a segment, which the incubator cannot do in this way. */
    Object map(FileChannel file, long length) {
        List<Class<?>> types = List.of(FileChannel.MapMode.class, long.class, long.class, type(ARENA));
        return call(FileChannel.class.getName(), "map", file, types, FileChannel.MapMode.READ_WRITE, 0L, length, arena);
    }

    static Class<?> segmentType() {
        return type(SEGMENT);
    }

    static ByteBuffer asByteBuffer(Object segment) {
        return (ByteBuffer) callSegment("asByteBuffer", segment, List.of());
    }

    static Object slice(Object segment, long offset, long length) {
        return callSegment("asSlice", segment, List.of(long.class, long.class), offset, length);
    }

    static Object callSegment(String name, Object segment, List<Class<?>> types, Object... arguments) {
        return call(SEGMENT, name, segment, types, arguments);
    }

    @Override
    public void close() {
        call(ARENA, "close", arena, List.of());
    }

    private static Object call(String owner, String name, Object target, List<Class<?>> types, Object... arguments) {
        try {
            return type(owner).getMethod(name, types.toArray(Class<?>[]::new)).invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw new AssertionError(name + " failed", e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this runtime lacks " + name, e);
        }
    }

    private static Class<?> type(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException e) {
            throw new LinkageError("this runtime lacks " + name, e);
        }
    }
}
