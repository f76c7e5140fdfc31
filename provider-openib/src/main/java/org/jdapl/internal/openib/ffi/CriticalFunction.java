package org.jdapl.internal.openib.ffi;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;

/**
 * A C function of three words that returns an {@code int}, called as a <em>critical</em> function of {@code
 * java.lang.foreign}. The thread then stays in the JVM's Java state, which saves half the cost of a call. It also holds up
 * every garbage collection until the function returns, so the function must be short and must make no system call. The
 * interface is found by reflection, since it exists only from Java 22.
 */
final class CriticalFunction {
    static final boolean SUPPORTED = Runtime.version().feature() >= 22;

    /** The function's address, as a {@code MemorySegment}. */
    private final Object function;

    /** Holds the handle as a constant, and is loaded only by a process that needs it. */
    private static final class Downcall {
        static final MethodHandle HANDLE = link();

        private static MethodHandle link() {
            try {
                Class<?> linker = foreign("Linker");
                Class<?> layout = foreign("MemoryLayout");
                Class<?> descriptor = foreign("FunctionDescriptor");
                Class<?> option = foreign("Linker$Option");
                Object word = foreign("ValueLayout").getField("JAVA_LONG").get(null);
                Object result = foreign("ValueLayout").getField("JAVA_INT").get(null);
                Object signature = descriptor
                        .getMethod("of", layout, layout.arrayType())
                        .invoke(null, result, arrayOf(layout, word, word, word));
                Object critical = option.getMethod("critical", boolean.class).invoke(null, false);
                MethodHandle handle = (MethodHandle) linker.getMethod("downcallHandle", descriptor, option.arrayType())
                        .invoke(linker.getMethod("nativeLinker").invoke(null), signature, arrayOf(option, critical));
                return handle.asType(
                        MethodType.methodType(int.class, Object.class, long.class, long.class, long.class));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("cannot link a critical function", e);
            }
        }

        private static Object arrayOf(Class<?> type, Object... elements) {
            Object array = Array.newInstance(type, elements.length);
            System.arraycopy(elements, 0, array, 0, elements.length);
            return array;
        }
    }

    /** Links the function now, so that its first call does not do that under a lock. */
    CriticalFunction(long address) {
        MethodHandle unused = Downcall.HANDLE;
        try {
            function =
                    foreign("MemorySegment").getMethod("ofAddress", long.class).invoke(null, address);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot link a critical function", e);
        }
    }

    int call(long first, long second, long third) {
        try {
            return (int) Downcall.HANDLE.invokeExact(function, first, second, third);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static Class<?> foreign(String name) throws ClassNotFoundException {
        return Class.forName("java.lang.foreign." + name);
    }
}
