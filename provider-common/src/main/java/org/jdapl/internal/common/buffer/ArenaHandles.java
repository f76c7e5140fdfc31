package org.jdapl.internal.common.buffer;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's public methods for the scope of a buffer, which is the lifetime of its arena. They are found by reflection,
 * because Java 17 has them only in an incubator module, and under other names.
 */
final class ArenaHandles {
    private static final int FIRST_WITH_ARENAS = 21;
    private static final String INCUBATOR = "jdk.incubator.foreign";

    /** Null if no buffer of this runtime can have a scope. */
    static final @Nullable ArenaHandles INSTANCE = find();

    private final Method segmentOfBuffer;
    private final Method scopeOfSegment;
    private final Method isAlive;
    private final Object globalScope;

    /** {@code MemorySegment.reinterpret(Arena, Consumer)}, or the incubator's {@code addCloseAction(Runnable)}. */
    private final Method addAction;

    private ArenaHandles(boolean incubating) throws ReflectiveOperationException {
        Class<?> segment = Class.forName((incubating ? INCUBATOR : "java.lang.foreign") + ".MemorySegment");
        segmentOfBuffer = incubating
                ? segment.getMethod("ofByteBuffer", ByteBuffer.class)
                : segment.getMethod("ofBuffer", Buffer.class);
        scopeOfSegment = segment.getMethod("scope");
        Class<?> scope = scopeOfSegment.getReturnType();
        isAlive = scope.getMethod("isAlive");
        if (incubating) {
            globalScope = scope.getMethod("globalScope").invoke(null);
            addAction = scope.getMethod("addCloseAction", Runnable.class);
        } else {
            Class<?> arena = Class.forName("java.lang.foreign.Arena");
            globalScope =
                    arena.getMethod("scope").invoke(arena.getMethod("global").invoke(null));
            addAction = segment.getMethod("reinterpret", arena, Consumer.class);
        }
    }

    private static @Nullable ArenaHandles find() {
        try {
            if (Runtime.version().feature() >= FIRST_WITH_ARENAS) {
                return new ArenaHandles(false);
            }
            return ModuleLayer.boot().findModule(INCUBATOR).isPresent() ? new ArenaHandles(true) : null;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this runtime lacks a method for arenas", e);
        }
    }

    /** Returns the scope of a buffer, unless the buffer is an ordinary one or lives for ever. */
    Optional<Object> scopeOf(ByteBuffer buffer) {
        // An ordinary buffer gets a new scope from each call.
        return scopeOfSegment(segmentOf(buffer)).filter(scope -> scope == call(scopeOfSegment, segmentOf(buffer)));
    }

    /** Returns the scope of a segment, unless that is the global one. */
    Optional<Object> scopeOfSegment(Object segment) {
        return Optional.of(call(scopeOfSegment, segment)).filter(scope -> scope != globalScope);
    }

    Object segmentOf(ByteBuffer buffer) {
        return call(segmentOfBuffer, null, buffer);
    }

    boolean isAlive(Object scope) {
        return (Boolean) call(isAlive, scope);
    }

    /**
     * Makes the close of a segment's arena run whichever actions are then in a collection. The arena gets only objects
     * of the JDK's classes, so it does not keep this library's class loader alive.
     *
     * @throws RuntimeException if the arena is closed, or is confined to another thread
     */
    void runAtClose(Object segment, Iterable<Runnable> actions) {
        Object scope = call(scopeOfSegment, segment);
        MethodHandle runAll = runAll(actions);
        if (addAction.getParameterCount() == 1) {
            call(addAction, scope, instanceOf(Runnable.class, runAll));
        } else {
            // A segment does not lead to its arena, but the JDK asks this stand-in only for the scope.
            Object arena = Proxy.newProxyInstance(
                    ArenaHandles.class.getClassLoader(),
                    new Class<?>[] {addAction.getParameterTypes()[0]},
                    (proxy, method, arguments) -> scope);
            MethodHandle cleanup = MethodHandles.dropArguments(runAll, 0, Object.class);
            call(addAction, segment, arena, instanceOf(Consumer.class, cleanup));
        }
    }

    /** Returns {@code () -> actions.forEach(Runnable::run)}. */
    private static MethodHandle runAll(Iterable<Runnable> actions) {
        try {
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            MethodHandle run = lookup.findVirtual(Runnable.class, "run", MethodType.methodType(void.class));
            return MethodHandles.insertArguments(
                    lookup.findVirtual(Iterable.class, "forEach", MethodType.methodType(void.class, Consumer.class)),
                    0,
                    actions,
                    instanceOf(Consumer.class, run));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this runtime lacks Iterable.forEach", e);
        }
    }

    /** Up to Java 21 the instance's class goes into the context class loader, which it would then keep alive. */
    private static <T> T instanceOf(Class<T> type, MethodHandle target) {
        Thread thread = Thread.currentThread();
        ClassLoader context = thread.getContextClassLoader();
        thread.setContextClassLoader(null);
        try {
            return MethodHandleProxies.asInterfaceInstance(type, target);
        } finally {
            thread.setContextClassLoader(context);
        }
    }

    static Object call(Method method, @Nullable Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw RawMemory.unchecked(e.getTargetException());
        } catch (IllegalAccessException e) {
            throw new LinkageError("no access to " + method, e);
        }
    }
}
