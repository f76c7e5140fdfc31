package org.jdapl.benchmarks.drivers;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.benchmarks.programs.Distance;
import org.jdapl.benchmarks.programs.Turn;

/** Lets two contenders take turns in one JVM, and prints the turns. */
final class Alternation {
    private Alternation() {}

    /** One turn of a contender. */
    interface Contender {
        /** Returns the nanoseconds of one operation. */
        double run() throws IOException, InterruptedException;
    }

    /** Runs half as many turns again first, for the JIT compiler. */
    static void print(String test, int count, Contender ours, Contender peer) throws IOException, InterruptedException {
        List<Turn> turns = new ArrayList<>();
        for (int turn = -(count + 1) / 2; turn < count; turn++) {
            turns.add(new Turn(Distance.ANY, ours.run(), peer.run()));
        }
        Turn.print(test, turns.subList(turns.size() - count, turns.size()));
    }
}
