package org.jdapl.tools.dtest.ext;

import org.jdapl.dat.ServiceType;

/**
 * The flags that the two sides must agree on.
 *
 * @param datagramEndpoints 0 for the test of a reliable connection
 */
record Mode(int size, int datagramEndpoints, boolean spread) {
    boolean datagrams() {
        return datagramEndpoints > 0;
    }

    ServiceType serviceType() {
        return datagrams() ? ServiceType.DATAGRAM : ServiceType.RELIABLE;
    }

    int endpoints() {
        return Math.max(1, datagramEndpoints);
    }

    @Override
    public String toString() {
        return "-b " + size + (datagrams() ? " -U " + datagramEndpoints : "") + (spread ? " -m" : "");
    }
}
