package org.jdapl.tests.support;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;

/** Adapters that stay open from case to case, because opening one is slow on an emulated machine. */
public final class SharedAdapters {
    private static final Map<List<String>, InterfaceAdapter> OPEN = new HashMap<>();

    private SharedAdapters() {}

    /** Returns a new side on the adapter that an entry has for a role. Each role has an adapter of its own. */
    public static synchronized Side newSide(String entry, String role) {
        InterfaceAdapter adapter = OPEN.computeIfAbsent(List.of(entry, role), key -> Dat.open(entry));
        Events.drain(adapter.asyncDispatcher());
        return new Side(adapter);
    }

    public static synchronized void closeAll() {
        OPEN.values().forEach(InterfaceAdapter::close);
        OPEN.clear();
    }
}
