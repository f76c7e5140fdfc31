package org.jdapl.internal.common.buffer;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.buffer.RangeSet.Range;
import org.jspecify.annotations.Nullable;

/**
 * Tells the users of an arena's memory that the arena is closing, on the thread that closes it.
 *
 * <p>An arena runs its newest close action first, so one that is added after an allocation runs before that memory is
 * freed. An action cannot be removed, so a new one is added only for memory that has not been seen before.
 */
public final class ArenaWatch {
    /** The keys are scopes. A value leads to its scope only through the listeners. */
    @GuardedBy("ArenaWatch.class")
    private static final Map<Object, Watched> ARENAS = new WeakHashMap<>();

    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

    private final ArenaHandles handles;
    private final Object scope;
    private final Set<Runnable> listeners;

    private record Watched(RangeSet memory, Set<Runnable> listeners) {}

    private ArenaWatch(ArenaHandles handles, Object scope, Set<Runnable> listeners) {
        this.handles = handles;
        this.scope = scope;
        this.listeners = listeners;
    }

    /**
     * Starts to watch the arena of a direct buffer, and returns null if the buffer has none.
     *
     * @throws DatException {@code INVALID_PARAMETER} if the arena is closed, or if only another thread can start to
     *     watch it
     */
    public static @Nullable ArenaWatch of(ByteBuffer buffer) {
        ArenaHandles handles = ArenaHandles.INSTANCE;
        Optional<Object> scope = handles == null ? Optional.empty() : handles.scopeOf(buffer);
        return handles == null || scope.isEmpty()
                ? null
                : watch(
                        handles,
                        scope.get(),
                        handles.segmentOf(buffer),
                        RawMemory.addressOf(buffer),
                        buffer.capacity());
    }

    /** Like {@link #of(ByteBuffer)}, for a segment. */
    public static @Nullable ArenaWatch of(NativeSegment memory) {
        ArenaHandles handles = Objects.requireNonNull(ArenaHandles.INSTANCE);
        Object segment = memory.as(Object.class);
        return handles.scopeOfSegment(segment)
                .map(scope -> watch(handles, scope, segment, memory.address(), memory.length()))
                .orElse(null);
    }

    /** Tells whether a direct buffer has an arena that is closed. */
    public static boolean isClosed(ByteBuffer buffer) {
        ArenaHandles handles = ArenaHandles.INSTANCE;
        return handles != null
                && !isAccessible(buffer)
                && !handles.scopeOf(buffer).map(handles::isAlive).orElse(true);
    }

    /** Returns false if a buffer's arena is closed, or is confined to another thread. Otherwise it allocates nothing. */
    public static boolean isAccessible(ByteBuffer buffer) {
        try {
            // Even for a copy of no bytes, the JDK checks the arena.
            NO_BYTES.put(0, buffer, 0, 0);
            return true;
        } catch (RuntimeException e) {
            return false;
        }
    }

    private static synchronized ArenaWatch watch(
            ArenaHandles handles, Object scope, Object segment, long address, long length) {
        Watched watched =
                ARENAS.computeIfAbsent(scope, unused -> new Watched(new RangeSet(), ConcurrentHashMap.newKeySet()));
        ArenaWatch watch = new ArenaWatch(handles, scope, watched.listeners());
        watch.requireAlive();
        if (length > 0) {
            if (!watched.memory().contains(address)) {
                try {
                    handles.runAtClose(segment, watched.listeners());
                } catch (RuntimeException e) {
                    watch.requireAlive();
                    throw new DatException(
                            ReturnType.INVALID_PARAMETER, "this thread cannot use the memory's arena: " + e, e);
                }
            }
            watched.memory().add(new Range(address, address + length));
        }
        return watch;
    }

    /**
     * Adds a listener, which returns only when it has stopped using the memory. It may run more than once. The caller
     * must then call {@link #requireAlive}, since the arena may just have closed.
     */
    public void add(Runnable listener) {
        listeners.add(listener);
    }

    public void remove(Runnable listener) {
        listeners.remove(listener);
    }

    public void requireAlive() {
        if (!handles.isAlive(scope)) {
            throw new DatException(ReturnType.INVALID_PARAMETER, "the arena is closed, so its memory has been freed");
        }
    }
}
