package org.jdapl.tools.dapltest.run;

import org.jdapl.dat.ServicePoint;

/** The server's side of a test, with all its objects created and its first receives posted. */
public interface ServedTest extends AutoCloseable {
    /** Opens the service point of one data connection. This is repeated if the qualifier of another one is in use. */
    ServicePoint listen(int connection, long qualifier);

    /** Accepts the data connections, runs the test, and prints C's line for its end. */
    void serve() throws InterruptedException;

    @Override
    void close();
}
