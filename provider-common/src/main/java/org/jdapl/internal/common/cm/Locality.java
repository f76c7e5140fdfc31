package org.jdapl.internal.common.cm;

import java.util.Arrays;

/**
 * Whether an adapter's CM and queue pairs are in the process or in a proxy. The names and codes are those of C's mcm
 * provider.
 */
public enum Locality {
    /** Everything is in the process. */
    HST(1),
    /** The process receives for itself, and a proxy runs the CM and transmits. */
    MSS(2),
    /** Everything is in a proxy, although the process could open the device. */
    MXS(3),
    /** Everything is in a proxy, because the process cannot use the device. */
    MFO(4);

    private final int code;

    Locality(int code) {
        this.code = code;
    }

    /** Returns the locality with the given code, or {@link #HST} if the code is unknown. */
    public static Locality of(int code) {
        return Arrays.stream(values())
                .filter(locality -> locality.code == code)
                .findAny()
                .orElse(HST);
    }

    public int code() {
        return code;
    }
}
