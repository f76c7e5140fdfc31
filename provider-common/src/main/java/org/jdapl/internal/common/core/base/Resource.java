package org.jdapl.internal.common.core.base;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.DatObject;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Rollback;
import org.jspecify.annotations.Nullable;

/** The lifetime of a DAT object. An object closes once, after all the objects that depend on it. */
public abstract class Resource implements DatObject {
    private static final AtomicLong SERIALS = new AtomicLong();

    /** The kinds of object, in the order in which a parent closes them. JMX derives attribute names from these. */
    public enum Kind {
        SERVICE_POINT,
        CONNECTION_REQUEST,
        ENDPOINT,
        SHARED_RECEIVE_QUEUE,
        ADDRESS_HANDLE,
        MEMORY_WINDOW,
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

    private final Kind kind;
    private final long serial = SERIALS.incrementAndGet();
    private final Set<Resource> dependents = new LinkedHashSet<>();
    private List<Resource> parents = List.of();
    private volatile boolean closed;
    private volatile @Nullable Object attachment;

    /** Creates the root of an adapter's objects, with a new control lock. */
    protected Resource(Kind kind) {
        this.kind = kind;
        control = new Object();
    }

    /** Creates an object that shares the control lock of its creator. */
    protected Resource(Kind kind, Resource creator) {
        this.kind = kind;
        control = creator.control;
        assert holdsControlLock();
    }

    /** Frees what this object holds. It is called once, under the control lock, after the dependents have closed. */
    protected abstract void release();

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

    /** Closes this object and its dependents, even where {@link #close} means something else to the application. */
    public final void closeNow() {
        synchronized (control) {
            if (closed) {
                return;
            }
            closed = true;
            // A rollback runs its steps in reverse order, and each step even if an earlier one throws.
            try (Rollback steps = new Rollback()) {
                steps.add(() -> parents.forEach(parent -> parent.dependents.remove(this)));
                steps.add(this::release);
                dependents.stream()
                        .sorted(Comparator.comparing((Resource dependent) -> dependent.kind)
                                .reversed())
                        .forEach(dependent -> steps.add(dependent::closeNow));
            }
        }
    }

    /** Makes this object close when any of the others does. They replace its earlier parents. */
    public final void dependOn(Resource... others) {
        dependOn(List.of(others));
    }

    /** Like {@link #dependOn(Resource...)}. */
    public final void dependOn(List<Resource> others) {
        assert holdsControlLock();
        parents.forEach(parent -> parent.dependents.remove(this));
        parents = others;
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
