package org.jdapl.internal.common.core;

import java.util.Set;
import java.util.function.Supplier;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.base.Resource;

/** Shows an adapter in JMX where that is possible. This class loads in a runtime that has no JMX. */
final class JmxRegistration {
    private JmxRegistration() {}

    /**
     * Registers an adapter's MBean, and returns the action that unregisters it. No failure of JMX makes either throw.
     * Both run the application's JMX listeners, so the caller holds no lock.
     */
    static Runnable register(
            InterfaceAdapter adapter, Supplier<Set<Resource>> openObjects, Settings settings, Log log) {
        if (!settings.isOn(Setting.JDAPL_JMX)
                || ModuleLayer.boot().findModule("java.management").isEmpty()) {
            return () -> {};
        }
        try {
            AutoCloseable registration = AdapterMBean.register(adapter, openObjects);
            return () -> unregister(registration, log);
        } catch (Exception | Error e) {
            log.warn("JMX cannot show this adapter: " + e);
            return () -> {};
        }
    }

    private static void unregister(AutoCloseable registration, Log log) {
        try {
            registration.close();
        } catch (Exception | Error e) {
            log.warn("JMX cannot drop this adapter: " + e);
        }
    }
}
