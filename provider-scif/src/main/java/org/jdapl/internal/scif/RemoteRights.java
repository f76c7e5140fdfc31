package org.jdapl.internal.scif;

import java.util.Set;
import org.jdapl.dat.Privilege;

/** What peers may do to a region, as bits that travel in a grant. */
final class RemoteRights {
    static final int READ = 1;
    static final int WRITE = 2;

    private RemoteRights() {}

    static int of(Set<Privilege> privileges) {
        return (privileges.contains(Privilege.REMOTE_READ) ? READ : 0)
                | (privileges.contains(Privilege.REMOTE_WRITE) ? WRITE : 0);
    }

    /** Tells whether a range, whose address may be anything and whose length is not negative, lies in a region. */
    static boolean covers(long regionAddress, long regionLength, long address, long length) {
        long offset = address - regionAddress;
        return offset >= 0 && offset <= regionLength - length;
    }
}
