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

/** The lifetime of a DAT object: it closes once, after all that depends on it. */
public abstract class Resource implements DatObject {
    private static final AtomicLong SERIALS = new AtomicLong();

    /** The kinds of object, in the order in which a parent closes them. */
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

    public final Object control;

    public final Kind kind;
    private final long serial = SERIALS.incrementAndGet();
    private final Set<Resource> dependents = new LinkedHashSet<>();
    private List<Resource> parents = List.of();
    private volatile boolean closed;
    private volatile @Nullable Object attachment;

    public Resource(Kind kind, Object control) {
        this.kind = kind;
        this.control = control;
    }

    /** With the control lock: frees what this object holds. Its dependents are closed. */
    public abstract void release();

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

    public final void closeNow() {
        synchronized (control) {
            if (closed) {
                return;
            }
            closed = true;
            // Undo runs each step even if an earlier one throws.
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

    /** With the control lock: makes this object close with any of the others. */
    public final void dependOn(Resource... others) {
        dependOn(List.of(others));
    }

    /** With the control lock: as above, in place of what it depended on before. */
    public final void dependOn(List<Resource> others) {
        parents.forEach(parent -> parent.dependents.remove(this));
        parents = others;
        parents.forEach(parent -> parent.dependents.add(this));
    }

    /** With the control lock. */
    public final <T extends Resource> Stream<T> dependents(Class<T> type) {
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

    /** Returns an argument as our own class, if it is open and belongs to the same adapter as this object. */
    public final <T extends Resource> T sibling(DatObject object, Class<T> type) {
        Objects.requireNonNull(object);
        if (!type.isInstance(object) || type.cast(object).control != control) {
            throw new DatException(ReturnType.INVALID_HANDLE, object + " belongs to another adapter than " + this);
        }
        T sibling = type.cast(object);
        sibling.requireOpen();
        return sibling;
    }

    @Override
    public String toString() {
        return kind.noun() + " " + serial;
    }
}
