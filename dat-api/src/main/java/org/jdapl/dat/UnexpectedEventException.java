package org.jdapl.dat;

/**
 * Thrown when {@link EventDispatcher#expect} takes an event of another type, or a completion that failed. The
 * exception's {@link #type} is {@code ABORT}.
 */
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
     * Returns the event that arrived instead of the expected event. Use it, for example, to answer a connection request
     * or to read the private data of a reject. The event is not serialized with the exception.
     */
    public Event event() {
        return event;
    }
}
