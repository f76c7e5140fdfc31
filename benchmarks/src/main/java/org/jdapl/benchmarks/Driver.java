package org.jdapl.benchmarks;

import java.util.List;
import org.jdapl.benchmarks.drivers.MessagingScale;
import org.jdapl.benchmarks.drivers.OneThread;
import org.jdapl.benchmarks.drivers.PostCost;
import org.jdapl.benchmarks.drivers.SharedCpu;
import org.jdapl.benchmarks.duel.Duel;
import org.jdapl.benchmarks.programs.Jdk;
import org.jdapl.benchmarks.programs.Job;
import org.jdapl.benchmarks.programs.Peers;

/** A program that takes a number of turns and some tests, and prints the turns of each test. */
enum Driver {
    DUEL(Duel.class),
    ONE_THREAD(OneThread.class),
    MESSAGING_SCALE(MessagingScale.class),
    SHARED_CPU(SharedCpu.class),
    POST_COST(PostCost.class);

    private final Class<?> main;

    Driver(Class<?> main) {
        this.main = main;
    }

    Job job(Jdk jdk, int turns, List<String> tests) {
        List<String> command = jdk.command(this == DUEL ? Duel.FLAGS : "", main, turns + " " + String.join(" ", tests));
        return Job.of(this == POST_COST ? Peers.onNullVerbs(command) : command);
    }
}
