package org.jdapl.dat;

import org.jspecify.annotations.Nullable;

/**
 * Reports that a DAT call failed. {@link #type} gives the kind of failure. The message says what failed, with which
 * values and, where possible, what to do.
 */
public class DatException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ReturnType type;

    /** Creates an exception of the given type. */
    public DatException(ReturnType type, String message) {
        this(type, message, null);
    }

    /** Creates an exception of the given type, with a cause. */
    public DatException(ReturnType type, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.type = type;
    }

    /** Returns the message, which is never null. */
    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** Returns the kind of failure, which corresponds to the error code that the C call would return. */
    public ReturnType type() {
        return type;
    }
}
