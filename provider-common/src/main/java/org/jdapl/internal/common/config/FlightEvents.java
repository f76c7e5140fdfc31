package org.jdapl.internal.common.config;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/**
 * The events for Flight Recorder, whose names and fields are public. Loading one starts the recorder, so use them only
 * inside {@link #record}.
 */
final class FlightEvents {
    private static final boolean IN_RUNTIME =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private FlightEvents() {}

    /** Runs code that commits an event, if the recorder has been started. A recorder that fails loses the event. */
    static void record(Runnable commit) {
        try {
            if (IN_RUNTIME && FlightRecorder.isInitialized()) {
                commit.run();
            }
        } catch (RuntimeException | LinkageError | InternalError broken) {
            // Logging this would make another event.
        }
    }

    /**
     * Loads the events ahead of their first use under a lock, because the recorder takes a while to instrument them.
     */
    static void prepare() {
        record(() -> {
            new Connection().isEnabled();
            new Registration().isEnabled();
            new Failure().isEnabled();
        });
    }

    @Name("org.jdapl.Connection")
    @Label("Connection")
    @Description("A connection was made or has ended, or an attempt has")
    @Category("jdapl")
    @StackTrace(false)
    static final class Connection extends Event {
        String entry = "";
        String endpoint = "";
        String peer = "";
        String outcome = "";
        String reason = "";
    }

    @Name("org.jdapl.Registration")
    @Label("Registration")
    @Description("Memory was registered, or released")
    @Category("jdapl")
    static final class Registration extends Event {
        String entry = "";
        String region = "";

        @DataAmount
        long bytes;

        boolean released;
    }

    @Name("org.jdapl.Error")
    @Label("Error")
    @Description("An operation or a registration failed, or the adapter had trouble")
    @Category("jdapl")
    static final class Failure extends Event {
        String entry = "";
        String message = "";
    }
}
