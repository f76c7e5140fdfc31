package org.jdapl.registry;

/** Why a line is malformed. It becomes a {@link Problem} once the file and line are added. */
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
