package org.jdapl.registry;

/** Reports a malformed line. {@link #at} adds the file and line number to make a {@link Problem}. */
final class BadFieldException extends Exception {
    private static final long serialVersionUID = 1;

    private final int field;
    private final String reason;

    BadFieldException(int field, String reason) {
        super(reason, null, false, false);
        this.field = field;
        this.reason = reason;
    }

    Problem at(String file, int line) {
        return new FileProblem(file, line, field, reason);
    }
}
