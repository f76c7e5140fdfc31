package org.jdapl.tools.perf;

/** What a pass took, in one JVM or in both. */
record Usage(long heapBytes, long sleeps) {
    static final Usage NONE = new Usage(0, 0);

    Usage plus(Usage other) {
        return new Usage(heapBytes + other.heapBytes, sleeps + other.sleeps);
    }
}
