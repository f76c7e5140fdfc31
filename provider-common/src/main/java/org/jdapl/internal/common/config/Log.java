package org.jdapl.internal.common.config;

import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jspecify.annotations.Nullable;

/**
 * Reports one adapter's events to Log4j and Flight Recorder. Log4j takes long to start and complains when it has no
 * back end. So this class starts Log4j only when there is something to log, and never in an application that has no
 * back end.
 */
public final class Log {
    private static final String NAME = "org.jdapl";

    // The bits of DAPL_DBG_TYPE
    private static final int WARNINGS = 2;
    private static final int CONNECTIONS = 8;
    private static final int FAILED_OPERATIONS = 0x80;

    /** Logs only warnings. */
    public static final Log QUIET = new Log("", WARNINGS);

    private final String entry;
    private final int mask;

    private Log(String entry, int mask) {
        this.entry = entry;
        this.mask = mask;
    }

    /** Returns the log of one adapter, which names it in each line. */
    public static Log of(String entryName, Settings settings) {
        return new Log(entryName, settings.number(Setting.DAPL_DBG_TYPE));
    }

    /** Logs a step of a connection. */
    public void connection(Supplier<String> message) {
        if (wants(CONNECTIONS)) {
            write(Level.DEBUG, message.get());
        }
    }

    /** Reports the event that ends a connection attempt or a connection. */
    public void outcome(Object endpoint, @Nullable IaAddress peer, EventType type, String reason) {
        connection(() -> type + " on " + endpoint + " (peer " + peer + ")" + (reason.isEmpty() ? "" : ": " + reason));
        if (FlightEvents.areWanted()) {
            FlightEvents.Connection event = new FlightEvents.Connection();
            event.entry = entry;
            event.endpoint = endpoint.toString();
            event.peer = String.valueOf(peer);
            event.outcome = type.name();
            event.reason = Escaping.escape(reason);
            event.commit();
        }
    }

    public void registration(Object region, long bytes, boolean released) {
        if (FlightEvents.areWanted()) {
            FlightEvents.Registration event = new FlightEvents.Registration();
            event.entry = entry;
            event.region = region.toString();
            event.bytes = bytes;
            event.released = released;
            event.commit();
        }
    }

    /** Reports a failure that the application also learns of, by an exception or an event. */
    public void failure(Supplier<String> message) {
        if (wants(FAILED_OPERATIONS)) {
            write(Level.DEBUG, message.get());
        }
        record(message);
    }

    /** Logs trouble that no exception or event can report. */
    public void warn(String message) {
        if (wants(WARNINGS)) {
            write(Level.WARN, message);
        }
        record(() -> message);
    }

    /**
     * Runs a task on a thread of the library, and logs what the task throws so that the thread survives.
     *
     * @return false if the task threw
     */
    public static boolean runLoggingFailure(Runnable task) {
        try {
            task.run();
            return true;
        } catch (RuntimeException | Error e) {
            String message = "a task of " + Thread.currentThread().getName() + " failed";
            if (Backend.LOGGER != null) {
                Backend.LOGGER.error(message, e);
            } else {
                System.getLogger(NAME).log(System.Logger.Level.ERROR, message, e);
            }
            QUIET.record(() -> message + ": " + e);
            return false;
        }
    }

    private boolean wants(int bit) {
        return (mask & bit) != 0;
    }

    private void write(Level level, String message) {
        if (Backend.LOGGER != null) {
            Backend.LOGGER.log(level, "{}", Escaping.escape(entry.isEmpty() ? message : entry + ": " + message));
        }
    }

    private void record(Supplier<String> message) {
        if (FlightEvents.areWanted()) {
            FlightEvents.Failure event = new FlightEvents.Failure();
            event.entry = entry;
            event.message = Escaping.escape(message.get());
            event.commit();
        }
    }

    private static final class Backend {
        static final @Nullable Logger LOGGER =
                ServiceLoader.load(org.apache.logging.log4j.spi.Provider.class, Log.class.getClassLoader()).stream()
                                .findAny()
                                .isPresent()
                        ? LogManager.getLogger(NAME)
                        : null;
    }
}
