package org.jdapl.internal.common.cm;

import java.util.Arrays;

/** Where an adapter's handshake and queue pairs are. The names and codes are those of C's mcm provider. */
public enum Locality {
    /** All in the process. */
    HST(1),
    /** The process receives for itself, and a proxy does the rest. */
    MSS(2),
    /** All in a proxy, though the process could open the device. */
    MXS(3),
    /** All in a proxy, since the process cannot use the device. */
    MFO(4);

    private final int code;

    Locality(int code) {
        this.code = code;
    }

    /** Takes an unknown code for a host's. */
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
