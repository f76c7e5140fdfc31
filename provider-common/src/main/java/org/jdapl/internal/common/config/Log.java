package org.jdapl.internal.common.config;

import java.lang.System.Logger.Level;
import java.util.function.Supplier;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.os.Backoff;
import org.jdapl.internal.jvm.LogQueue;
import org.jspecify.annotations.Nullable;

/**
 * Reports one adapter's events to the application's logging and to Flight Recorder. Only {@link #flush} waits for
 * either, and a failure of either is ignored, so the other methods may be called under any lock.
 */
public final class Log {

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
        FlightEvents.prepare();
        return new Log(entryName, settings.number(Setting.DAPL_DBG_TYPE));
    }

    /** Waits a limited time until the lines so far are written, since the process may be about to exit. */
    public static void flush() {
        LogQueue.flush(Backoff::park);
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
        FlightEvents.record(() -> {
            FlightEvents.Connection event = new FlightEvents.Connection();
            event.entry = entry;
            event.endpoint = endpoint.toString();
            event.peer = String.valueOf(peer);
            event.outcome = type.name();
            event.reason = Escaping.escape(reason);
            event.commit();
        });
    }

    public void registration(Object region, long bytes, boolean released) {
        FlightEvents.record(() -> {
            FlightEvents.Registration event = new FlightEvents.Registration();
            event.entry = entry;
            event.region = region.toString();
            event.bytes = bytes;
            event.released = released;
            event.commit();
        });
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
            write(Level.WARNING, message);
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
            taskFailed(e);
            return false;
        }
    }

    /** Logs an error that a task of the library was not expected to meet. */
    public static void taskFailed(Throwable error) {
        try {
            String message = "a task of " + Thread.currentThread().getName() + " failed";
            LogQueue.add(Level.ERROR, message, error);
            QUIET.record(() -> message + ": " + error);
        } catch (OutOfMemoryError e) {
            // The line is lost, but the thread must outlast a heap that is full for a moment.
        }
    }

    private boolean wants(int bit) {
        return (mask & bit) != 0;
    }

    private void write(Level level, String message) {
        LogQueue.add(level, Escaping.escape(entry.isEmpty() ? message : entry + ": " + message), null);
    }

    private void record(Supplier<String> message) {
        FlightEvents.record(() -> {
            FlightEvents.Failure event = new FlightEvents.Failure();
            event.entry = entry;
            event.message = Escaping.escape(message.get());
            event.commit();
        });
    }
}
