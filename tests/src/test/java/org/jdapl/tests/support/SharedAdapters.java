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

    /** Returns a new test endpoint on the adapter that an entry has for a role. Each role has an adapter of its own. */
    public static TestEndpoint newTestEndpoint(String entry, String role) {
        return newTestEndpoint(entry, role, Map.of());
    }

    /** Returns a new test endpoint for a role whose adapter is opened with some system properties. */
    public static synchronized TestEndpoint newTestEndpoint(String entry, String role, Map<String, String> settings) {
        InterfaceAdapter adapter = OPEN.computeIfAbsent(List.of(entry, role), key -> open(entry, settings));
        Events.drain(adapter.asyncDispatcher());
        return new TestEndpoint(adapter);
    }

    /** Opens an adapter, for the caller to close, with system properties that are set only meanwhile. */
    public static synchronized InterfaceAdapter open(String entry, Map<String, String> settings) {
        settings.forEach(System::setProperty);
        try {
            return Dat.open(entry);
        } finally {
            settings.keySet().forEach(System::clearProperty);
        }
    }

    public static synchronized void closeAll() {
        OPEN.values().forEach(InterfaceAdapter::close);
        OPEN.clear();
    }
}
