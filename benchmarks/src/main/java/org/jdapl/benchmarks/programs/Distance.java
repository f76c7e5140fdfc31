package org.jdapl.benchmarks.programs;

/** How far apart the two CPUs were. The host of a virtual machine moves them, which changes all that crosses them. */
public enum Distance {
    /** They shared a cache. */
    NEAR,
    FAR,
    /** The measure runs on one CPU, or takes too long to be sorted. */
    ANY;

    private static final double FAR_NANOS = 200;

    /** Sorts the half round trip of a bare ring. */
    public static Distance of(double nanos) {
        return nanos > FAR_NANOS ? FAR : NEAR;
    }
}
