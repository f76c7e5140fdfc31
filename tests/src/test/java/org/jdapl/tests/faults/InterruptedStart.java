package org.jdapl.tests.faults;

import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.AssertionLog;

/** A program whose first use of the library is on an interrupted thread. */
final class InterruptedStart {
    private InterruptedStart() {}

    public static void main(String[] entry) {
        AssertionLog.recordUncaughtFailures();
        Thread.currentThread().interrupt();
        try (InterfaceAdapter adapter = Dat.open(entry[0])) {
            System.out.print(adapter.name() + " " + Thread.interrupted());
        }
    }
}
