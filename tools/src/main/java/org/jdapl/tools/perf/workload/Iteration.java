package org.jdapl.tools.perf.workload;

/**
 * One pass of a test: a run of steps with one transfer size, like an iteration in JMH.
 *
 * @param first the number of steps in all earlier passes, which also seeds the data
 */
public record Iteration(long first, long steps, int size) {}
