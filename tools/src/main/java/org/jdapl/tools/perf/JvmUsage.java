package org.jdapl.tools.perf;

/** The heap bytes that a pass allocated and the number of times that it slept, in one JVM or in both. */
record JvmUsage(long heapBytes, long sleeps) {
    static final JvmUsage NONE = new JvmUsage(0, 0);

    JvmUsage plus(JvmUsage other) {
        return new JvmUsage(heapBytes + other.heapBytes, sleeps + other.sleeps);
    }
}
