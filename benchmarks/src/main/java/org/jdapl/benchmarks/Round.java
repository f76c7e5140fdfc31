package org.jdapl.benchmarks;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * One turn of every program. The host of a virtual machine moves its CPUs, which changes the time between them severalfold.
 * So a bare ring is timed after each program, and two that found the CPUs at different distances are run again.
 */
final class Round {
    private static final double SAME_DISTANCE = 1.6;
    private static final int ATTEMPTS = 9;

    /** Ours takes far longer than a peer's, so it is repeated in one attempt of this many. */
    private static final int ATTEMPTS_PER_OURS = 5;

    private final boolean watchesDistance;
    private final Map<Job, Run> runs = new HashMap<>();

    /** What a job printed, and the half round trip of the ring after it. */
    private record Run(Job.Output output, double distance) {}

    Round(boolean watchesDistance) {
        this.watchesDistance = watchesDistance;
    }

    void sample(Row row, JdaplRunner jdapl, Samples samples) throws IOException, InterruptedException {
        Measure ours = row.ours().apply(jdapl);
        if (row.other() == null) {
            samples.ours.add(read(row, ours));
            return;
        }
        Measure other = row.other().apply(jdapl);
        for (int attempt = 1; !isAlike(run(ours), run(other)) && attempt < ATTEMPTS; attempt++) {
            runs.remove((attempt % ATTEMPTS_PER_OURS == 0 ? ours : other).job());
        }
        if (!isAlike(run(ours), run(other))) {
            System.err.println("  the CPUs kept moving, so the next two may not compare");
        }
        samples.ours.add(read(row, ours));
        samples.others.add(read(row, other));
    }

    private static boolean isAlike(Run one, Run other) {
        return Math.max(one.distance(), other.distance()) <= SAME_DISTANCE * Math.min(one.distance(), other.distance());
    }

    private double read(Row row, Measure measure) throws IOException, InterruptedException {
        Run run = run(measure);
        double value = row.unit().convert(measure.reader().applyAsDouble(run.output()), row.size());
        System.err.println("  " + row.label() + ", " + measure.name() + ": "
                + row.unit().show(value) + (watchesDistance ? " (ring: " + Math.round(run.distance()) + " ns)" : ""));
        return value;
    }

    private Run run(Measure measure) throws IOException, InterruptedException {
        Run run = runs.get(measure.job());
        if (run == null) {
            run = new Run(measure.job().run(), watchesDistance ? distance() : 0);
            runs.put(measure.job(), run);
        }
        return run;
    }

    private static double distance() throws IOException, InterruptedException {
        Measure ring = BaselineRunners.briefRing();
        return ring.reader().applyAsDouble(ring.job().run());
    }
}
