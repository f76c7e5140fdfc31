package org.jdapl.internal.common.buffer;

import java.util.BitSet;
import java.util.OptionalInt;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Libc;

/**
 * The NUMA node from which the kernel takes a mapping's pages as they are first touched. The node is only preferred, so
 * other nodes serve once it is full.
 *
 * @param node empty to leave the choice to the thread that touches a page
 */
public record NumaPolicy(OptionalInt node) {
    public static final NumaPolicy NONE = new NumaPolicy(OptionalInt.empty());

    private static final int MPOL_DEFAULT = 0;
    private static final int MPOL_PREFERRED = 1;
    private static final int MPOL_F_ADDR = 2;

    /** A policy splits the application's mapping, which is not worth it for less. */
    private static final long LEAST_FOREIGN_BYTES = 2 << 20;

    public static NumaPolicy preferring(int node) {
        return new NumaPolicy(OptionalInt.of(node));
    }

    /** Tells whether the calling thread has a policy of its own, as all threads have under {@code numactl}. */
    public static boolean threadHasPolicy() {
        return hasPolicy(0, 0);
    }

    /** Returns the error with which the kernel or a seccomp filter refuses {@code mbind}, or 0. */
    public int probe() {
        return apply(0, 0);
    }

    /**
     * Places the whole pages in a range of the application's memory, unless the application has given its start a policy.
     * Pages that are present stay where they are.
     */
    public void applyToForeign(long address, long length) {
        if (node.isEmpty() || length < LEAST_FOREIGN_BYTES) {
            return;
        }
        long page = Mapping.pageSize();
        long start = (address + page - 1) & -page;
        if (!hasPolicy(start, MPOL_F_ADDR) && MappingQuota.tryToSplit()) {
            apply(start, ((address + length) & -page) - start);
        }
    }

    /** Returns an error number, or 0. Memory on another node works too, so a region never fails for this. */
    int apply(long start, long length) {
        if (node.isEmpty()) {
            return 0;
        }
        BitSet nodes = new BitSet();
        nodes.set(node.getAsInt());
        return Libc.get().mbind(start, length, MPOL_PREFERRED, nodes.toLongArray()) == 0 ? 0 : Errno.last();
    }

    private static boolean hasPolicy(long address, int flags) {
        int[] mode = {MPOL_DEFAULT};
        return Libc.get().get_mempolicy(mode, address, flags) == 0 && mode[0] != MPOL_DEFAULT;
    }
}
