package org.jdapl.internal.scif.shm;

import java.util.Set;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.internal.common.device.work.WindowBinding;
import org.jdapl.internal.common.device.work.WorkRequest;

/** The remote access rights of a region or window, as the bits that a grant message carries. */
public final class AccessFlags {
    public static final int READ = 1;
    public static final int WRITE = 2;
    public static final int ATOMIC = 4;

    private AccessFlags() {}

    public static int of(Set<Privilege> privileges) {
        return (privileges.contains(Privilege.REMOTE_READ) ? READ : 0)
                | (privileges.contains(Privilege.REMOTE_WRITE) ? WRITE : 0)
                | (privileges.contains(Privilege.REMOTE_ATOMIC) ? ATOMIC : 0);
    }

    public static int of(WindowBinding binding) {
        return (binding.grants(Privilege.REMOTE_READ) ? READ : 0)
                | (binding.grants(Privilege.REMOTE_WRITE) ? WRITE : 0)
                | (binding.grants(Privilege.REMOTE_ATOMIC) ? ATOMIC : 0);
    }

    /** Returns the right that a request on remote memory needs. */
    public static int neededBy(Operation operation) {
        if (WorkRequest.isAtomic(operation)) {
            return ATOMIC;
        }
        return operation == Operation.RDMA_READ ? READ : WRITE;
    }

    static boolean allowChanges(int rights) {
        return (rights & (WRITE | ATOMIC)) != 0;
    }

    /** Tells whether a range lies within a region. The address may be anything, but the length is not negative. */
    public static boolean covers(long regionAddress, long regionLength, long address, long length) {
        long offset = address - regionAddress;
        return offset >= 0 && offset <= regionLength - length;
    }
}
