package org.jdapl.tests.nio.difference;

import org.testng.annotations.DataProvider;

/** Scenarios that run on the JDK's provider, on ours over TCP and on ours after the move, with the same outcomes. */
public abstract class DifferenceCase {
    static final String ROUTES = "routes";

    @DataProvider(name = ROUTES)
    public static Object[] routes() {
        return new Object[] {Route.UNMOVED, Route.MOVED};
    }
}
