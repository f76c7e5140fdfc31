package org.jdapl.tests.nio.difference;

/** Where in a script's connection the bytes leave TCP. */
public enum SwitchPoint {
    OFFSET_0(Route.SMALL_RING),
    OFFSET_1(Route.EAGER),
    /** While one blocking write is held up by a peer that does not read. */
    MID_WRITE(Route.EAGER),
    /** The threshold is reached only after one end has shut its output down. */
    AFTER_HALF_CLOSE(Route.EAGER),
    /** The script goes on while the offer is under way, often with a half close as its next step. */
    RACING(Route.EAGER),
    NEVER(Route.UNMOVED);

    private final Route route;

    SwitchPoint(Route route) {
        this.route = route;
    }

    Route route() {
        return route;
    }
}
