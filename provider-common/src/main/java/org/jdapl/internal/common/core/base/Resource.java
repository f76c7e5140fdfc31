package org.jdapl.internal.common.core.base;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.os.Futures;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/**
 * The lifetime of a DAT object. An object closes once, after all the objects that depend on it, and in two steps. It is
 * <em>released</em> under the control lock, with no waiting. It is <em>freed</em> without that lock, when its reference
 * count reaches zero. Each dependent holds a reference until it is freed, and so does each unfinished device call.
 */
public abstract class Resource implements DatObject {
    private static final AtomicLong SERIALS = new AtomicLong();

    /** How long a close waits for unfinished creations, if they in turn wait for another process. */
    private static final long CREATION_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The kinds of object, in the order in which a parent closes them. JMX derives attribute names from these. */
    public enum Kind {
        SERVICE_POINT,
        CONNECTION_REQUEST,
        ENDPOINT,
        SHARED_RECEIVE_QUEUE,
        ADDRESS_HANDLE,
        MEMORY_WINDOW,
        BUFFER_POOL,
        MEMORY_REGION,
        REGISTRATION_CACHE,
        PROTECTION_ZONE,
        NOTIFICATION_OBJECT,
        EVENT_DISPATCHER,
        ADAPTER;

        String noun() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** The control lock. All objects of one adapter share this monitor. */
    protected final Object control;

    protected final BlockingCalls calls;

    private final Kind kind;
    private final long serial = SERIALS.incrementAndGet();
    private final Set<Resource> dependents = new LinkedHashSet<>();
    private volatile List<Resource> parents = List.of();
    /** Counts one reference for being open, and one for each {@link #retain}. */
    private final AtomicInteger references = new AtomicInteger(1);

    /** How many of the references belong to unfinished creations. */
    private final AtomicInteger creations = new AtomicInteger();

    /** The dependents that are released and not yet freed. Each still holds one reference. */
    private final Set<Resource> unfreedDependents = ConcurrentHashMap.newKeySet();

    private final CompletableFuture<Void> freed = new CompletableFuture<>();
    private volatile @Nullable Runnable freeStep;
    private volatile boolean closed;
    private volatile @Nullable Object attachment;

    /** Creates the root of an adapter's objects, with a new control lock. */
    protected Resource(Kind kind) {
        this.kind = kind;
        control = new Object();
        calls = new BlockingCalls(control);
    }

    /** Creates an object that shares the control lock of its creator. */
    protected Resource(Kind kind, Resource creator) {
        this.kind = kind;
        control = creator.control;
        calls = creator.calls;
    }

    /**
     * Takes this object out of use. It is called once, under the control lock, after the dependents have been released,
     * and must not wait. Whatever may take long goes to {@link #freeLater}.
     */
    protected abstract void release();

    /**
     * Sets the step that frees the device's part of this object. The step runs without the control lock, after the
     * dependents have been freed. Only {@link #release} calls this method, at most once.
     */
    protected final void freeLater(Runnable step) {
        assert holdsControlLock() && closed && freeStep == null;
        freeStep = step;
    }

    /** Returns the control lock, for classes that work on an object and are not one. */
    public final Object controlLock() {
        return control;
    }

    public final Kind kind() {
        return kind;
    }

    /** Tells whether the current thread holds the control lock. This is for {@code assert} statements. */
    public final boolean holdsControlLock() {
        return Thread.holdsLock(control);
    }

    @Override
    public final boolean isClosed() {
        return closed;
    }

    @Override
    public final void setAttachment(@Nullable Object value) {
        attachment = value;
    }

    @Override
    public final @Nullable Object attachment() {
        return attachment;
    }

    @Override
    public void close() {
        closeNow();
    }

    /**
     * Closes this object and its dependents, even where {@link #close} means something else to the application. A
     * caller without the control lock waits until they are freed, or until it is interrupted. Otherwise they are freed
     * in the background.
     */
    public final void closeNow() {
        closeIf(() -> true);
    }

    /**
     * Closes like {@link #closeNow} if a condition holds. The condition is evaluated under the control lock, and may
     * throw.
     */
    public final void closeIf(BooleanSupplier condition) {
        List<Resource> released = new ArrayList<>();
        try {
            synchronized (control) {
                if (!closed && !condition.getAsBoolean()) {
                    return;
                }
                releaseWithDependents(released);
            }
        } finally {
            Runnable free = () -> released.forEach(Resource::dropReference);
            if (released.stream().allMatch(resource -> resource.freeStep == null) && holdsControlLock()) {
                free.run();
            } else if (!released.isEmpty()) {
                calls.execute(free);
            }
        }
        if (!holdsControlLock()) {
            awaitFreed();
        }
    }

    /**
     * Waits until this closed object has been freed. The wait ends early on an interrupt, or if only creations
     * that wait for another process are in the way. The freeing then goes on in the background.
     *
     * @return whether the object has been freed
     */
    public final boolean awaitFreed() {
        // An adapter is always waited for, since its close ends every wait for another process.
        boolean mayGiveUp = calls.isRemote() && kind != Kind.ADAPTER;
        long start = System.nanoTime();
        return awaitFreeing(
                freed,
                () -> mayGiveUp && System.nanoTime() - start >= CREATION_TIMEOUT_NANOS && waitsOnlyForCreations());
    }

    /** Waits without the control lock for a step that frees something, and returns false if an interrupt came first. */
    protected final boolean awaitFreeing(CompletableFuture<?> step) {
        return awaitFreeing(step, () -> false);
    }

    private boolean awaitFreeing(CompletableFuture<?> step, BooleanSupplier giveUp) {
        assert !holdsControlLock();
        return Futures.await(step, () -> {
            calls.runStrandedTasks();
            return giveUp.getAsBoolean();
        });
    }

    /** Tells whether nothing but unfinished creations, its own or its dependents', keeps this closed object unfreed. */
    private boolean waitsOnlyForCreations() {
        int held = references.get();
        List<Resource> unfreed = List.copyOf(unfreedDependents);
        return held > 0
                && held == creations.get() + unfreed.size()
                && unfreed.stream().allMatch(Resource::waitsOnlyForCreations);
    }

    protected final boolean isFreed() {
        return freed.isDone();
    }

    /** Keeps this object from being freed until a future completes. The object must not have been freed yet. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome, and throws nothing.
    public final void retainUntil(CompletableFuture<?> future) {
        if (!future.isDone()) {
            retain();
            future.whenComplete((result, error) -> dropReferenceFromAnyThread());
        }
    }

    /** Like {@link #create(List, Supplier, Function, Consumer)}, with this object as the only parent. */
    public final <P, T> T create(Supplier<P> prepare, Function<P, T> publish, Consumer<P> discard) {
        return create(List.of(this), prepare, publish, discard);
    }

    /**
     * Creates an object whose device part takes long to make. The caller does not hold the control lock.
     *
     * @param parents are checked to be open before and after {@code prepare}, and are not freed meanwhile
     * @param prepare makes the device's part without the control lock, possibly on another thread
     * @param publish makes the object out of that part, under the control lock
     * @param discard frees the part without the control lock, if {@code publish} throws or is never called
     * @throws DatException {@code INVALID_HANDLE} if a parent closes, and {@code ABORT} if the thread is interrupted
     */
    public final <P, T> T create(
            List<Resource> parents, Supplier<P> prepare, Function<P, T> publish, Consumer<P> discard) {
        assert !holdsControlLock();
        synchronized (control) {
            parents.forEach(Resource::requireOpen);
            parents.forEach(Resource::retain);
            parents.forEach(parent -> parent.creations.incrementAndGet());
        }
        CompletableFuture<P> part = calls.submit(prepare)
                .whenComplete((prepared, error) -> parents.forEach(parent -> parent.creations.decrementAndGet()));
        T published;
        try (Rollback rollback = new Rollback()) {
            rollback.add(() -> discardWhenDone(part, discard, parents));
            P prepared = await(part, parents);
            synchronized (control) {
                parents.forEach(Resource::requireOpen);
                published = publish.apply(prepared);
                // The parents are open, so none of these references is the last.
                parents.forEach(Resource::dropReference);
            }
            rollback.commit();
        }
        return published;
    }

    /**
     * Waits for a step of the device or the CM without the control lock, and returns its result or throws its failure.
     *
     * @throws DatException {@code INVALID_HANDLE} if an object closes first, and {@code ABORT} on an interrupt
     */
    public final <T> T await(CompletableFuture<T> step, List<Resource> objects) {
        assert !holdsControlLock();
        if (!Futures.await(step, () -> objects.stream().anyMatch(Resource::isClosed))) {
            throw objects.stream()
                    .filter(Resource::isClosed)
                    .findFirst()
                    .map(Resource::closedFailure)
                    .orElseGet(() -> new DatException(ReturnType.ABORT, "a call on " + this + " was interrupted"));
        }
        return Futures.result(step);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome, and throws nothing.
    private <P> void discardWhenDone(CompletableFuture<P> part, Consumer<P> discard, List<Resource> retained) {
        part.whenComplete((prepared, error) -> calls.execute(() -> {
            try {
                if (error == null) {
                    discard.accept(prepared);
                }
            } finally {
                retained.forEach(Resource::dropReference);
            }
        }));
    }

    private void releaseWithDependents(List<Resource> released) {
        assert holdsControlLock();
        if (closed) {
            return;
        }
        closed = true;
        // A rollback runs its steps in reverse order, and each step even if an earlier one throws.
        try (Rollback steps = new Rollback()) {
            steps.add(() -> released.add(this));
            steps.add(() -> parents.forEach(parent -> parent.unfreedDependents.add(this)));
            steps.add(() -> parents.forEach(parent -> parent.dependents.remove(this)));
            steps.add(this::release);
            dependents.stream()
                    .sorted(Comparator.comparing((Resource dependent) -> dependent.kind)
                            .reversed())
                    .forEach(dependent -> steps.add(() -> dependent.releaseWithDependents(released)));
        }
    }

    private void retain() {
        int before = references.getAndIncrement();
        assert before > 0 : this + " has been freed";
    }

    private void dropReference() {
        if (freeStep != null && holdsControlLock()) {
            dropReferenceFromAnyThread();
        } else if (references.decrementAndGet() == 0) {
            free();
        }
    }

    private void dropReferenceFromAnyThread() {
        if (references.decrementAndGet() == 0) {
            calls.executeOnWorker(this::free);
        }
    }

    private void free() {
        Runnable step = freeStep;
        if (step != null) {
            assert !holdsControlLock();
            freeStep = null;
            Log.runLoggingFailure(step);
        }
        freed.complete(null);
        parents.forEach(parent -> parent.unfreedDependents.remove(this));
        parents.forEach(Resource::dropReference);
    }

    /** Makes this object close when any of the others does. They replace its earlier parents. */
    public final void dependOn(Resource... others) {
        dependOn(List.of(others));
    }

    /** Like {@link #dependOn(Resource...)}. */
    public final void dependOn(List<Resource> others) {
        assert holdsControlLock();
        List<Resource> next = others.stream().distinct().toList();
        next.forEach(Resource::retain);
        parents.forEach(parent -> parent.dependents.remove(this));
        parents.forEach(Resource::dropReferenceFromAnyThread);
        parents = next;
        parents.forEach(parent -> parent.dependents.add(this));
    }

    public final <T extends Resource> Stream<T> dependents(Class<T> type) {
        assert holdsControlLock();
        return dependents.stream().filter(type::isInstance).map(type::cast);
    }

    public final void requireOpen() {
        if (closed) {
            throw closedFailure();
        }
    }

    public final DatException closedFailure() {
        return new DatException(ReturnType.INVALID_HANDLE, this + " is closed");
    }

    public final DatException abortFailure() {
        return new DatException(ReturnType.ABORT, this + " was closed during the wait");
    }

    /**
     * Casts an argument to the provider's own type, and checks that it is open and belongs to this object's adapter.
     */
    public final <T> T sibling(DatObject object, Class<T> type) {
        Objects.requireNonNull(object);
        if (!type.isInstance(object) || !(object instanceof Resource resource) || resource.control != control) {
            throw new DatException(ReturnType.INVALID_HANDLE, object + " belongs to another adapter than " + this);
        }
        resource.requireOpen();
        return type.cast(object);
    }

    @Override
    public String toString() {
        return kind.noun() + " " + serial;
    }
}
