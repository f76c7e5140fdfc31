package org.jdapl.dat;

/** {@link EventDispatcher#expect} took another event than the one it waited for. Its type is {@code ABORT}. */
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

    /** Returns what came instead, so that a request can still be answered or a reject's private data read. It is not serialized. */
    public Event event() {
        return event;
    }
}
