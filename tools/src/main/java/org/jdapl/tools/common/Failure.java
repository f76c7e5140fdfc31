package org.jdapl.tools.common;

import java.io.IOException;

/** Ends a command with a message for its user, and no stack trace. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Failure(String message) {
        super(message);
    }

    public Failure(String whatFailed, IOException cause) {
        super(whatFailed + ": " + cause.getMessage(), cause);
    }
}
