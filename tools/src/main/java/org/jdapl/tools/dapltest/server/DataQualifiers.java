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
 * fit, and start again after 1000. Unlike C, this passes over those in use.
 */
final class DataQualifiers {
    private static final int STARTS = 1000;

    private final long lowest;
    private final AtomicLong used = new AtomicLong();

    DataQualifiers(long serverQualifier) {
        lowest =
                Math.min(serverQualifier + 1, Listeners.LAST_PORTABLE_QUALIFIER - STARTS - TestRequest.MAX_CONNECTIONS);
    }

    /** Makes a test listen on consecutive qualifiers, and returns the first. */
    long listen(ServedTest test, int count) {
        long start = used.getAndAdd(count);
        AtomicInteger failed = new AtomicInteger();
        for (int passed = 0; passed < STARTS + count; passed += failed.get() + 1) {
            long first = lowest + (start + passed) % STARTS;
            try {
                Listeners.openAll(count, index -> {
                    failed.set(index);
                    return test.listen(index, first + index);
                });
                used.addAndGet(passed);
                return first;
            } catch (DatException e) {
                if (e.type() != ReturnType.CONN_QUAL_IN_USE) {
                    throw e;
                }
            }
        }
        throw new CommandException("the server finds no " + count + " free qualifiers in a row from " + lowest + " on");
    }
}
