package org.jdapl.tests.support;

import java.util.List;

/** The TestNG groups from which {@code tests/run} makes its quick tier. The shards run every case, whatever its groups. */
public final class Groups {
    /** Cases in which the connection manager plays a part. The quick tier runs them on each entry of scif0. */
    public static final String CM = "cm";

    /** The sample of a suite that the quick tier runs where a case is slow: in the guest, or through the proxy. */
    public static final String SMOKE = "smoke";

    /** Maven's tests that the quick tier leaves to a shard, mostly because they start several JVMs. */
    public static final String SLOW = "slow";

    /** The groups of the suites that run outside Maven. */
    public static final List<String> OF_SUITES = List.of(CM, SMOKE);

    private Groups() {}
}
