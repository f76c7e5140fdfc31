package org.jdapl.internal.common.config;

import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Logging through Log4j. Log4j takes long to start and complains when it has no back end, so it is left alone until
 * there is something to log, and for good in an application that has no back end.
 */
public final class Log {
    /** Logs no connection steps. */
    public static final Log QUIET = new Log("", false);

    private static final int DEFAULT_MASK = 3;
    private static final int CONNECTIONS = 8;

    private final String prefix;
    private final boolean connections;

    private Log(String prefix, boolean connections) {
        this.prefix = prefix;
        this.connections = connections;
    }

    /** Returns the log of one adapter, which names it in each line. */
    public static Log of(String entryName, Settings settings) {
        int mask = settings.number("DAPL_DBG_TYPE", DEFAULT_MASK, 0, Integer.MAX_VALUE);
        return new Log(entryName + ": ", (mask & CONNECTIONS) != 0);
    }

    /** Logs a step of a connection, if {@code DAPL_DBG_TYPE} asks for those. */
    public void connection(Supplier<String> message) {
        if (connections && Backend.LOGGER != null) {
            Backend.LOGGER.debug("{}{}", prefix, message.get());
        }
    }

    /** Logs trouble that no exception or event can report. */
    public void warn(String message) {
        if (Backend.LOGGER != null) {
            Backend.LOGGER.warn("{}{}", prefix, message);
        }
    }

    /** Runs a task on a thread of the library, which must outlive a task that fails. */
    public static void runLoggingFailure(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | VirtualMachineError e) {
            if (Backend.LOGGER != null) {
                Backend.LOGGER.error(
                        "a task of {} failed", Thread.currentThread().getName(), e);
            }
        }
    }

    private static final class Backend {
        static final @Nullable Logger LOGGER =
                ServiceLoader.load(org.apache.logging.log4j.spi.Provider.class, Log.class.getClassLoader()).stream()
                                .findAny()
                                .isPresent()
                        ? LogManager.getLogger("org.jdapl")
                        : null;
    }
}
