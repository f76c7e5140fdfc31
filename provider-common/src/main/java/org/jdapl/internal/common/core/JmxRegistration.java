package org.jdapl.internal.common.core;

import java.util.Set;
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

/** Shows an adapter in JMX where that is possible. This class loads in a runtime that has no JMX. */
final class JmxRegistration implements AutoCloseable {
    /** Whether the platform's MBean server has been started, or a thread is starting it. */
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private final Settings settings;
    private @Nullable Thread starter;
    private volatile @Nullable Throwable startFailure;

    /** Begins to start the MBean server on another thread, because that takes as long as the rest of the first open. */
    JmxRegistration(Settings settings) {
        this.settings = settings;
        try {
            if (isWanted() && !STARTED.getAndSet(true)) {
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
        if (!isWanted() || startFailure != null) {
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

    private boolean isWanted() {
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

    private static void unregister(AutoCloseable registration, Log log) {
        try {
            registration.close();
        } catch (Exception | Error e) {
            log.warn("JMX cannot drop this adapter: " + e);
        }
    }
}
