package org.jdapl.dat;

/** {@link EventDispatcher#expect} took an event other than the expected one. The exception's type is {@code ABORT}. */
public final class UnexpectedEventException extends DatException {
    private static final long serialVersionUID = 1;

    private final transient Event event;

    UnexpectedEventException(EventType expected, Event event) {
        super(
                ReturnType.ABORT,
                "expected " + (expected == EventType.COMPLETION ? "a successful " : "") + expected + ", but got "
                        + event);
        this.event = event;
    }

    /**
     * Returns the event that arrived instead, so that a request can still be answered or a reject's private data read.
     * The event is not serialized.
     */
    public Event event() {
        return event;
    }
}
