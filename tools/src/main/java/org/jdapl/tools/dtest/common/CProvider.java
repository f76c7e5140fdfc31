package org.jdapl.tools.dtest.common;

import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;

/** What a C peer's provider declares, by which C's programs choose their phases without telling the other side. */
public final class CProvider {
    private CProvider() {}

    /** Tells whether the C peer of an adapter has C's mcm, which runs only on a card, and declares neither RDMA reads nor atomic operations. */
    public static boolean lacksReadsAndAtomics(AdapterAttributes own) {
        return own.supports(Capability.OTHER_HOSTS) && own.providerName().equals("MCM");
    }
}
