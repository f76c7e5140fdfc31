package org.jdapl.benchmarks.programs;

import java.io.IOException;
import java.util.function.ToDoubleFunction;

/** A figure that a job gives. Equal jobs run once in a round. */
public record Measure(Job job, ToDoubleFunction<Job.Output> reader) {
    public static final String NUMBER = "([0-9][0-9.E-]*)";

    /** Returns the figure of a program that prints nothing else on its last line of figures. */
    public static Measure printed(Job job) {
        return new Measure(job, output -> output.number("^" + NUMBER + "$"));
    }

    /** Runs the job, and returns its figure. */
    public double take() throws IOException, InterruptedException {
        return reader.applyAsDouble(job.run());
    }
}
