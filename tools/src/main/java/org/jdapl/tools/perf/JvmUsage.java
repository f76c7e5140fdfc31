package org.jdapl.tools.perf;

/** What a pass took, in one JVM or in both. */
record JvmUsage(long heapBytes, long sleeps) {
    static final JvmUsage NONE = new JvmUsage(0, 0);

    JvmUsage plus(JvmUsage other) {
        return new JvmUsage(heapBytes + other.heapBytes, sleeps + other.sleeps);
    }
}
