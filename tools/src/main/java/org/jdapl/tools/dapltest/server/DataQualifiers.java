package org.jdapl.tools.dapltest.server;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dapltest.run.ServedTest;
import org.jdapl.tools.dapltest.wire.TestRequest;
import org.jdapl.tools.pair.Listeners;

/**
 * Hands out the qualifiers of data connections. As in C, they follow the server's own, so that the same firewall rules
 * fit, and start again after 1000. Unlike C, this passes over those in use, and may then go further.
 */
final class DataQualifiers {
    private static final int STARTS = 1000;

    /** The range of a search, in which the largest test finds room beside all other clients. */
    private static final int RANGE = 8 * TestRequest.MAX_CONNECTIONS;

    private final long lowest;
    private final long firstStart;
    private final AtomicLong used = new AtomicLong();

    DataQualifiers(long serverQualifier) {
        lowest = Math.min(serverQualifier, Listeners.LAST_PORTABLE_QUALIFIER - RANGE) + 1;
        firstStart = serverQualifier + 1 - lowest;
    }

    /** Makes a test listen on consecutive qualifiers, and returns the first. */
    long listen(ServedTest test, int count) {
        long start = firstStart + used.getAndAdd(count) % STARTS;
        int places = RANGE - count + 1;
        AtomicInteger failed = new AtomicInteger();
        for (int passed = 0; passed < places; passed += failed.get() + 1) {
            long first = lowest + (start + passed) % places;
            try {
                Listeners.openAll(count, index -> {
                    failed.set(index);
                    return test.listen(index, first + index);
                });
                return first;
            } catch (DatException e) {
                if (e.type() != ReturnType.CONN_QUAL_IN_USE) {
                    throw e;
                }
            }
        }
        throw new CommandException(
                "the server cannot listen for the data connections, since too many of the qualifiers from " + lowest
                        + " to " + (lowest + RANGE - 1) + " are in use");
    }
}
