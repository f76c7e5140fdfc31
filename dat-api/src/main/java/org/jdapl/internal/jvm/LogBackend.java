package org.jdapl.internal.jvm;

import static java.util.logging.Level.INFO;

import java.lang.System.Logger.Level;
import java.util.ServiceLoader;
import java.util.logging.ConsoleHandler;
import java.util.logging.Handler;
import java.util.logging.SimpleFormatter;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.spi.Provider;
import org.jspecify.annotations.Nullable;

/**
 * The application's logging back end, if it has one: Log4j, or else what it has set up behind {@code System.Logger}.
 * Log4j's API is an optional dependency, because Netty and others log through it whenever it is on the class path.
 */
final class LogBackend {
    private static final String NAME = "org.jdapl";

    private static volatile @Nullable Boolean usesLog4j;

    private LogBackend() {}

    /** Starts the back end, which can take a second. This method never throws. */
    static void start() {
        try {
            if (usesLog4j()) {
                Log4j.logger();
            }
        } catch (RuntimeException | Error broken) {
            // There is nowhere to report that logging does not work.
        }
    }

    /** Writes a line, or drops it if there is no back end that works. This method may block, and never throws. */
    static void write(Level level, String message, @Nullable Throwable failure) {
        try {
            if (usesLog4j()) {
                Log4j.logger().log(Log4j.levelOf(level), message, failure);
            } else if (isInstalled(System.LoggerFinder.class, ClassLoader.getSystemClassLoader()) || Jul.isSetUp()) {
                System.getLogger(NAME).log(level, message, failure);
            }
        } catch (RuntimeException | Error broken) {
            // There is nowhere to report that logging does not work.
        }
    }

    /** Log4j's API prints a complaint if it is used with no provider. */
    private static boolean usesLog4j() {
        Boolean known = usesLog4j;
        if (known == null) {
            try {
                known = isInstalled(Provider.class, LogBackend.class.getClassLoader());
            } catch (NoClassDefFoundError noApi) {
                known = false;
            }
            usesLog4j = known;
        }
        return known;
    }

    private static boolean isInstalled(Class<?> service, @Nullable ClassLoader loader) {
        return ServiceLoader.load(service, loader).stream().findAny().isPresent();
    }

    private static final class Log4j {
        static org.apache.logging.log4j.Logger logger() {
            return LogManager.getLogger(NAME);
        }

        static org.apache.logging.log4j.Level levelOf(Level level) {
            return org.apache.logging.log4j.Level.valueOf(level == Level.WARNING ? "WARN" : level.name());
        }
    }

    private static final class Jul {
        /**
         * The JDK's default set-up, a plain console handler for INFO on the root logger, is not the application's
         * choice.
         */
        static boolean isSetUp() {
            if (Stream.of("config.file", "config.class", "manager")
                    .anyMatch(key -> System.getProperty("java.util.logging." + key) != null)) {
                return true;
            }
            java.util.logging.Logger logger = java.util.logging.Logger.getLogger(NAME);
            for (; logger.getParent() != null; logger = logger.getParent()) {
                if (logger.getLevel() != null || logger.getHandlers().length > 0) {
                    return true;
                }
            }
            Handler[] handlers = logger.getHandlers();
            return handlers.length != 1
                    || handlers[0].getClass() != ConsoleHandler.class
                    || !INFO.equals(logger.getLevel())
                    || !INFO.equals(handlers[0].getLevel())
                    || handlers[0].getFormatter().getClass() != SimpleFormatter.class;
        }
    }
}
