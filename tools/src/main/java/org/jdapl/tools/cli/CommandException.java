package org.jdapl.tools.cli;

import java.io.IOException;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;

/** Ends a command with a message for its user, and no stack trace. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CommandException(String message) {
        super(message);
    }

    public CommandException(String whatFailed, IOException cause) {
        super(whatFailed + ": " + cause.getMessage(), cause);
    }

    /** Explains a connection event that arrived in the middle of a test. */
    public static CommandException endedEarly(Event end) {
        return new CommandException("the connection ended before the test did: " + Text.describe(end));
    }

    /** Explains a failed completion. */
    public static CommandException of(Event completion) {
        return new CommandException("a " + completion.operation() + " failed with the status " + completion.status()
                + (completion.status() == CompletionStatus.LOCAL_LENGTH ? "; give both sides the same -b" : ""));
    }
}
