package org.jdapl.internal.common.core;

import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.base.Resource;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.jvm.FirstUse;
import org.jspecify.annotations.Nullable;

/** Shows an adapter, or something that uses one, in JMX where that is possible. This class loads in a runtime that has no JMX. */
public final class JmxRegistration implements AutoCloseable {
    /** Whether the platform's MBean server has been started, or a thread is starting it. */
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private final Settings settings;
    private @Nullable Thread starter;
    private volatile @Nullable Throwable startFailure;

    /** Begins to start the MBean server on another thread, because that takes as long as the rest of the first open. */
    JmxRegistration(Settings settings) {
        this.settings = settings;
        try {
            if (isWanted(settings) && !STARTED.getAndSet(true)) {
                FirstUse.requireDescriptors("start JMX");
                Thread thread = Threads.daemon("jmx-set-up", this::startServer);
                thread.start();
                starter = thread;
            }
        } catch (DatException e) {
            // The open meets the same shortage or bad setting, or else the registration starts the server.
        }
    }

    /** Waits until the server has started, so that no thread outlasts the open. */
    @Override
    public void close() {
        if (starter != null) {
            Threads.join(starter);
        }
    }

    /**
     * Registers an adapter's MBean, and returns the action that unregisters it. No failure of JMX makes either throw.
     * Both run the application's JMX listeners, so the caller holds no lock.
     */
    Runnable register(InterfaceAdapter adapter, Supplier<Set<Resource>> openObjects, Log log) {
        close();
        if (startFailure != null) {
            log.warn("JMX cannot show this adapter: " + startFailure);
        }
        return isWanted(settings) && startFailure == null
                ? register("adapter", () -> AdapterMBean.register(adapter, openObjects), log)
                : () -> {};
    }

    /** Registers another MBean of an entry in the same way. */
    public static Runnable register(Settings settings, String type, String entry, Object bean, Log log) {
        return isWanted(settings)
                ? register(type.toLowerCase(Locale.ROOT), () -> MBeanNames.register(type, entry, bean), log)
                : () -> {};
    }

    private static Runnable register(String what, Callable<AutoCloseable> registrar, Log log) {
        try {
            AutoCloseable registration = registrar.call();
            return () -> unregister(what, registration, log);
        } catch (Exception | Error e) {
            log.warn("JMX cannot show this " + what + ": " + e);
            return () -> {};
        }
    }

    private static boolean isWanted(Settings settings) {
        return settings.isOn(Setting.JDAPL_JMX)
                && ModuleLayer.boot().findModule("java.management").isPresent();
    }

    private void startServer() {
        try {
            AdapterMBean.startServer();
        } catch (RuntimeException | Error e) {
            startFailure = e;
        }
    }

    private static void unregister(String what, AutoCloseable registration, Log log) {
        try {
            registration.close();
        } catch (Exception | Error e) {
            log.warn("cannot unregister this " + what + " from JMX: " + e);
        }
    }
}
