package org.jdapl.benchmarks;

import java.util.function.ToDoubleFunction;

/** A figure that a job gives. Equal jobs run once in a round. */
record Measure(String name, Job job, ToDoubleFunction<Job.Output> reader) {
    static final String NUMBER = "([0-9][0-9.E-]*)";

    /** Returns the figure of a program that prints nothing else on its last line of figures. */
    static Measure printed(String name, Job job) {
        return new Measure(name, job, output -> output.number("^" + NUMBER + "$"));
    }

    Measure named(String other) {
        return new Measure(other, job, reader);
    }
}
