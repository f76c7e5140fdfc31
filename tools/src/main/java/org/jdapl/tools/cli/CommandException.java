package org.jdapl.tools.cli;

import java.io.IOException;
import java.util.Objects;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;

/** Ends a command with a message for its user, and no stack trace. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CommandException(String message) {
        super(message);
    }

    public CommandException(String whatFailed, IOException cause) {
        super(whatFailed + ": " + Objects.requireNonNullElse(cause.getMessage(), cause), cause);
    }

    /** Explains a connection event that arrived in the middle of a test. */
    public static CommandException endedEarly(Event end) {
        return new CommandException("the connection ended before the test did: " + Text.describe(end));
    }

    /** Explains a failed completion. */
    public static CommandException of(Event completion) {
        return new CommandException("a " + completion.operation() + " failed with the status " + completion.status()
                + (completion.reason().isEmpty() ? "" : ": " + completion.reason()));
    }

    /** Explains a failed completion in a test whose receives are as long as {@code -b} says. */
    public static CommandException ofSizedTest(Event completion) {
        CommandException failure = of(completion);
        return completion.status() == CompletionStatus.LOCAL_LENGTH
                ? new CommandException(failure.getMessage() + "; give both sides the same -b")
                : failure;
    }
}
