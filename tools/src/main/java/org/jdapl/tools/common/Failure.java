package org.jdapl.tools.common;

import java.io.IOException;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;

/** Ends a command with a message for its user, and no stack trace. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Failure(String message) {
        super(message);
    }

    public Failure(String whatFailed, IOException cause) {
        super(whatFailed + ": " + cause.getMessage(), cause);
    }

    /** Explains a connection event that came in the middle of a test. */
    public static Failure endedEarly(Event end) {
        return new Failure("the connection ended before the test did: " + Text.describe(end));
    }

    /** Explains a completion that is no success. */
    public static Failure of(Event completion) {
        return new Failure("a " + completion.operation() + " failed with the status " + completion.status()
                + (completion.status() == CompletionStatus.LOCAL_LENGTH ? "; give both sides the same -b" : ""));
    }
}
