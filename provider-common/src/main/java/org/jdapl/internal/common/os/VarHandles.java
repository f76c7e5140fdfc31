package org.jdapl.internal.common.os;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Finds the {@link VarHandle}s of fields. */
public final class VarHandles {
    private VarHandles() {}

    /** Returns the handle of a field of the class that made the look-up. */
    public static VarHandle handle(MethodHandles.Lookup lookup, String name, Class<?> type) {
        return handle(lookup, lookup.lookupClass(), name, type);
    }

    public static VarHandle handle(MethodHandles.Lookup lookup, Class<?> owner, String name, Class<?> type) {
        try {
            return lookup.findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(owner.getName() + " has no accessible field " + name, e);
        }
    }
}
