package org.jdapl.tests.faults;

import java.util.Set;
import java.util.stream.Stream;
import org.jdapl.tests.support.SuiteRunner;

/** Runs the tests of faults, in a JVM that may crash. Arguments, if any, are the classes to run. */
public final class Faults {
    private static final String[] ALL = {
        "MisuseFaults",
        "CloseRaceFaults",
        "PeerFaults",
        "FloodFaults",
        "BadByteFaults",
        "TruncationFaults",
        "SurroundingFaults",
        "ShortageFaults",
        "LimitFaults",
        "LeakFaults"
    };

    private Faults() {}

    public static void main(String[] classes) {
        // Only scif0 goes into containers, and only its limits are ours.
        boolean sharesMemory = FaultCase.sharedMemory().length > 0;
        String[] all = Stream.of(ALL)
                .filter(name -> sharesMemory
                        || !Set.of("SurroundingFaults", "LimitFaults").contains(name))
                .toArray(String[]::new);
        System.exit(SuiteRunner.run(Faults.class, classes.length == 0 ? all : classes));
    }
}
