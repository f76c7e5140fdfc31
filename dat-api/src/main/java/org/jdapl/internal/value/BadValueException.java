package org.jdapl.internal.value;

/** A typed value is not understood. The caller knows where it was typed, and adds that with {@link #about}. */
public final class BadValueException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final String typed;
    private final String expected;

    /** The second argument completes "it must be", as in "a whole number from 1 to 7". */
    public BadValueException(String typed, String expected) {
        super(Values.quoted(typed) + " is not " + expected);
        this.typed = typed;
        this.expected = expected;
    }

    public String expected() {
        return expected;
    }

    /** Returns a sentence that names the setting or option, its value, and what is accepted. */
    public String about(String name) {
        return name + " is " + Values.quoted(typed) + ", but must be " + expected;
    }
}
