package org.jdapl.tools.perf;

/**
 * A run of steps of one size.
 *
 * @param first how many steps came before it, which also seeds its data
 */
public record Iteration(long first, long steps, int size) {}
