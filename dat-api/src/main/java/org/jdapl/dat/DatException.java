package org.jdapl.dat;

import org.jspecify.annotations.Nullable;

/** A call that failed. The message says what failed, with which values and, where it can, what to do. */
public class DatException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ReturnType type;

    /** Creates a failure of the given type. */
    public DatException(ReturnType type, String message) {
        this(type, message, null);
    }

    /** Creates a failure of the given type that another one caused. */
    public DatException(ReturnType type, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.type = type;
    }

    /** Returns the message, which is never null. */
    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** Returns what C would have returned. */
    public ReturnType type() {
        return type;
    }
}
